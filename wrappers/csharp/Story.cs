using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using static Petriplot.Native;

namespace Petriplot
{
    /// <summary>
    /// One play of a plot. One thread at a time may use it. A frame in which nothing happens, that
    /// is Advance, NextEffect and TakeChanges, makes no garbage.
    /// </summary>
    public sealed partial class Story : IDisposable
    {
        readonly StoryHandle story;

        internal Story(StoryHandle story) { this.story = story; }

        /// <summary>Lets game time pass. It makes no difference how the time is cut up.</summary>
        public void Advance(double seconds) => Check(Copied(petriplot_advance(Address, seconds)));

        /// <summary>Turns a will on, until an action that names it fires or it is withdrawn.</summary>
        public void Want(string will) => Check(petriplot_want(story, Utf8(will)));

        public void Withdraw(string will) => Check(petriplot_withdraw(story, Utf8(will)));

        /// <summary>Tells of one of the world's events, which the next step sees.</summary>
        public void Post(string name, IEnumerable<KeyValuePair<string, string>> arguments = null)
        {
            using (var pairs = new Pairs(arguments)) Check(petriplot_post(story, Utf8(name), pairs.List));
        }

        /// <summary>Says whether one of the world's facts holds. At first none does.</summary>
        public void SetFact(string name, IEnumerable<KeyValuePair<string, string>> arguments, bool holds)
        {
            using (var pairs = new Pairs(arguments)) Check(petriplot_set_fact(story, Utf8(name), pairs.List, holds));
        }

        /// <summary>Changes a variable from outside the plot, keeping it within its range.</summary>
        public void SetVariable(string name, long value) => Check(petriplot_set_variable(story, Utf8(name), value));

        /// <summary>Picks one of the actions of the Question.</summary>
        public void Answer(string action) => Check(petriplot_answer(story, Utf8(action)));

        /// <summary>Has the director steer by the text of a policy. A save holds none.</summary>
        public void Direct(string policy) => Check(petriplot_direct(story, Utf8(policy)));

        /// <summary>Takes the oldest effect that the game has not had yet, or returns null.</summary>
        public Effect NextEffect()
        {
            Check(Copied(petriplot_next_effect(Address, out var effect)));
            return effect == IntPtr.Zero ? null : Copied(new Effect(Marshal.PtrToStructure<Native.Effect>(effect)));
        }

        /// <summary>Seconds until something may happen, or infinity.</summary>
        public double NextWake { get { Check(petriplot_next_wake(story, out var seconds)); return seconds; } }

        /// <summary>All the seconds that the story has been given.</summary>
        public double Elapsed { get { Check(petriplot_elapsed(story, out var seconds)); return seconds; } }

        /// <summary>The step that comes next.</summary>
        public uint Step { get { Check(petriplot_step(story, out var step)); return step; } }

        /// <summary>Null while the story goes on.</summary>
        public string Ending { get { Check(petriplot_ending(story, out var ending)); return Copied(Text(ending)); } }

        /// <summary>The actions that the player must pick one of. Empty if nothing is asked.</summary>
        public string[] Question() => Listed(petriplot_question(story, out var actions), actions);

        public long Variable(string name)
        {
            Check(petriplot_variable(story, Utf8(name), out var value));
            return value;
        }

        public Tokens[] Tokens(string container)
        {
            Check(petriplot_tokens(story, Utf8(container), out var first, out var length));
            var tokens = Items<Native.Tokens, Tokens>(first, length, it => new Tokens(it));
            for (int i = 0; i < tokens.Length; i++)
            {
                Check(petriplot_token_age(story, Utf8(container), (UIntPtr)(uint)i, out var age));
                tokens[i].Age = age;
            }
            return Copied(tokens);
        }

        /// <summary>The wills that could change the next step.</summary>
        public string[] AvailableWills() => Listed(petriplot_available_wills(story, out var wills), wills);

        /// <summary>The choices that apply in the next step.</summary>
        public Choice[] Choices()
        {
            var texts = Listed(petriplot_choices(story, out var list), list);
            var choices = new Choice[texts.Length / 2];
            for (int i = 0; i < choices.Length; i++) choices[i] = new Choice(texts[2 * i], texts[2 * i + 1]);
            return choices;
        }

        /// <summary>Picks one of the Offers for the next step. What is not on offer is refused.</summary>
        public void Choose(string choice) => Check(petriplot_choose(story, Utf8(choice)));

        /// <summary>Where a person is before the next step.</summary>
        public Whereabouts Whereabouts(string person)
        {
            Check(petriplot_whereabouts(story, Utf8(person), out var whereabouts));
            return Copied(new Whereabouts(whereabouts));
        }

        /// <summary>A line for each test that stands in the way. The wording is for people.</summary>
        public string[] WhyNot(Subject subject, string name) =>
            Listed(petriplot_why_not(story, Word(subject), Utf8(name), out var reasons), reasons);

        /// <summary>The events that may be tried now. To the guard, an event is a will.</summary>
        public string[] Legal() => Listed(petriplot_legal(story, out var events), events);

        public bool IsLegal(string name) { Check(petriplot_is_legal(story, Utf8(name), out var isLegal)); return isLegal; }

        public bool IsLegal(int id) { Check(petriplot_is_legal_id(story, (UIntPtr)(uint)id, out var isLegal)); return isLegal; }

        /// <summary>
        /// Lets the event happen if it is legal. Otherwise nothing changes, and <paramref name="legal"/>
        /// lists those that are; after a success it is null.
        /// </summary>
        public bool TryEvent(string name, out string[] legal) => Tried(petriplot_try_event(story, Utf8(name)), out legal);

        public bool TryEvent(int id, out string[] legal) => Tried(petriplot_try_event_id(story, (UIntPtr)(uint)id), out legal);

        /// <summary>The events that have become legal since the last time, and those that no longer are.</summary>
        public void TakeNotices(out string[] preload, out string[] unload)
        {
            preload = Listed(petriplot_take_notices(story, out var come, out var gone), come);
            unload = Copied(Texts(gone));
        }

        /// <summary>Seconds until the legal events may change, or infinity.</summary>
        public double NextNotice { get { Check(petriplot_next_notice(story, out var seconds)); return seconds; } }

        /// <summary>All of the story as one line of JSON.</summary>
        public string Save()
        {
            Check(petriplot_save(story, out var save));
            return Copied(Text(save));
        }

        /// <summary>The seed that its luck comes from.</summary>
        public ulong Seed { get { Check(petriplot_seed(story, out var seed)); return seed; } }

        /// <summary>What was done to fit its save to the plot.</summary>
        public Adjustment[] Adjustments()
        {
            Check(petriplot_adjustments(story, out var first, out var length));
            return Copied(Items<Native.Adjustment, Adjustment>(first, length, it => new Adjustment(it)));
        }

        /// <summary>
        /// Goes on from here in a changed plot, and lists what did not fit. It keeps its language, its
        /// policy and the effects that wait. After an exception it is unchanged.
        /// </summary>
        public string[] Reload(Plot plot)
        {
            if (plot == null) throw new ArgumentNullException(nameof(plot));
            return Listed(petriplot_reload(story, plot.Handle, out var misfits), misfits);
        }

        /// <summary>The play so far, as a trace that `petriplot play --replay` opens.</summary>
        public string Trace() { Check(petriplot_trace(story, out var trace)); return Copied(Text(trace)); }

        public void Dispose() => story.Dispose();

        // For the calls of every frame, which would spend most of their time counting the handle's
        // users. Only one thread uses a story, and Copied keeps it from the collector.
        IntPtr Address => story.IsClosed ? throw new ObjectDisposedException(nameof(Story)) : story.DangerousGetHandle();

        bool Tried(ErrorKind status, out string[] legal)
        {
            legal = status == ErrorKind.Illegal ? Legal() : null;
            if (legal == null) Check(status);
            return legal == null;
        }

        string[] Listed(ErrorKind status, IntPtr list)
        {
            Check(status);
            return Copied(Texts(list));
        }

        // The collector must not free the story while what it has lent is being read.
        T Copied<T>(T copy)
        {
            GC.KeepAlive(story);
            return copy;
        }
    }
}
