// What a game's screen shows, and the language that it is in.

using System;
using static Petriplot.Native;

namespace Petriplot
{
    public static class Runtime
    {
        /// <summary>That of the native library, such as "0.1.0".</summary>
        public static string Version => Text(petriplot_version());
    }

    public sealed partial class Story
    {
        /// <summary>All that the player can do now. Choose takes the Name of any.</summary>
        public Offer[] Offers()
        {
            Check(petriplot_offers(story, out var first, out var length));
            return Copied(Items<Native.Offer, Offer>(first, length, it => new Offer(it)));
        }

        /// <summary>
        /// Seconds until an action fires, a will is on offer or an ending comes, if the story is told
        /// nothing more. Infinity if that is not in sight.
        /// </summary>
        public double TimeUntil(Subject subject, string name)
        {
            Check(petriplot_time_until(story, Word(subject), Utf8(name), out var seconds));
            return seconds;
        }

        /// <summary>All the people, in the order of the file.</summary>
        public Presence[] WhoIsWhere()
        {
            Check(petriplot_who_is_where(story, out var first, out var length));
            return Copied(Items<Native.Presence, Presence>(first, length, it => new Presence(it)));
        }

        /// <summary>The variables that have changed since the last call. The first lists them all.</summary>
        public Change[] TakeChanges()
        {
            Check(petriplot_take_changes(Address, out var first, out var length));
            return Copied(Items<Native.Change, Change>(first, length, it => new Change(it)));
        }

        /// <summary>A variable's value as the player is shown it: the value's name, or else its digits.</summary>
        public string VariableText(string name)
        {
            Check(petriplot_variable_text(story, Utf8(name), out var text));
            return Copied(Text(text));
        }

        /// <summary>What the player is shown for a part: its label, or else its name.</summary>
        public string Label(PartKind kind, string name)
        {
            Check(petriplot_label(story, Word(kind), Utf8(name), out var label));
            return Copied(Text(label));
        }

        /// <summary>Has it speak the language of a PO file. A save holds no language.</summary>
        /// <param name="fileName">What messages call it.</param>
        /// <param name="contents">The file's bytes, such as a TextAsset's.</param>
        public void SetLanguage(string fileName, byte[] contents)
        {
            if (contents == null) throw new ArgumentNullException(nameof(contents));
            // An empty array may cross as null, which would ask for the plot's own language.
            var bytes = contents.Length == 0 ? new byte[1] : contents;
            Check(petriplot_set_language(story, Utf8(fileName), bytes, (UIntPtr)contents.Length));
        }

        /// <summary>Has it speak the plot's own language again.</summary>
        public void ResetLanguage() => Check(petriplot_set_language(story, null, null, UIntPtr.Zero));

        /// <summary>Such as "pl". Null while it speaks the plot's own.</summary>
        public string Language { get { Check(petriplot_language(story, out var language)); return Copied(Text(language)); } }
    }

    public enum OfferKind
    {
        /// <summary>A choice or a road. Picking one withdraws the others.</summary>
        Choice,
        /// <summary>A will. Any number can be on at once.</summary>
        Will,
        /// <summary>An action of the open question.</summary>
        Answer,
    }

    /// <summary>Something that the player can do now.</summary>
    public sealed class Offer
    {
        public OfferKind Kind { get; }
        /// <summary>What Choose takes.</summary>
        public string Name { get; }
        /// <summary>What the player is shown.</summary>
        public string Text { get; }
        /// <summary>For how many seconds it has been on offer. A story counts from when it is first asked.</summary>
        public double Age { get; }
        /// <summary>After how many it is gone, if the story is told nothing. Infinity if no end is in sight.</summary>
        public double TimeLeft { get; }

        internal Offer(Native.Offer offer)
        {
            Kind = Native.Kind<OfferKind>(offer.Kind);
            Name = Native.Text(offer.Name);
            Text = Native.Text(offer.Text);
            Age = offer.Age;
            TimeLeft = offer.TimeLeft;
        }
    }

    /// <summary>Where a person is, and what they are doing.</summary>
    public sealed class Presence
    {
        public string Person { get; }
        public string Label { get; }
        /// <summary>Where they are, or else where they are going.</summary>
        public string Place { get; }
        public string PlaceLabel { get; }
        public bool Walking { get; }
        /// <summary>The action that keeps them busy, or null.</summary>
        public string Doing { get; }
        public string DoingLabel { get; }
        /// <summary>Seconds until they leave, arrive or are done. Infinity if that cannot be foreseen.</summary>
        public double TimeLeft { get; }

        internal Presence(Native.Presence presence)
        {
            Person = Text(presence.Person);
            Label = Text(presence.Label);
            Place = Text(presence.Place);
            PlaceLabel = Text(presence.PlaceLabel);
            Walking = presence.Walking != 0;
            Doing = Text(presence.Doing);
            DoingLabel = Text(presence.DoingLabel);
            TimeLeft = presence.TimeLeft;
        }
    }

    /// <summary>A variable whose value is not the one that the game was last told.</summary>
    public sealed class Change
    {
        public string Name { get; }
        /// <summary>What the game was last told. The first time, that is the same as Value.</summary>
        public long Was { get; }
        public long Value { get; }
        /// <summary>Value as the player is shown it.</summary>
        public string Text { get; }

        internal Change(Native.Change change)
        {
            Name = Native.Text(change.Name);
            Was = change.Was;
            Value = change.Value;
            Text = Native.Text(change.Text);
        }
    }

    /// <summary>A will is also a choice or a road, as the player picks it.</summary>
    public enum PartKind { Action, Container, Variable, Will, Ending, Person, Place, Episode, Event, Fact, Effect }

    /// <summary>Something that a plot declares.</summary>
    public sealed class PlotPart
    {
        public PartKind Kind { get; }
        public string Name { get; }
        /// <summary>As the plot has it, or null. Story.Label gives it in the story's language.</summary>
        public string Label { get; }

        internal PlotPart(Native.Part part)
        {
            Kind = Native.Kind<PartKind>(part.Kind);
            Name = Text(part.Name);
            Label = Text(part.Label);
        }
    }
}
