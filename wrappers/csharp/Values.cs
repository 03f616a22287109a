// What a story gives back.

using System;
using System.Collections.Generic;

namespace Petriplot
{
    /// <summary>How a call failed. petriplot.h describes each.</summary>
    public enum ErrorKind
    {
        BadCall = 1, BadPlot, Unknown, Refused, Illegal, Backlog, Stopped, BadSave, Misfit, Internal, BadTranslation,
    }

    public sealed class PetriplotException : Exception
    {
        public ErrorKind Kind { get; }

        internal PetriplotException(ErrorKind kind, string message) : base(message) { Kind = kind; }
    }

    /// <summary>A later release may add values, so pass over those that you do not know.</summary>
    public enum EffectKind
    {
        /// <summary>The action named in Text fired. What it says and does comes next.</summary>
        Fired,
        /// <summary>Text is for the reader. A blank line parts its paragraphs.</summary>
        Say,
        /// <summary>The game is to perform the effect named in Text, with its Arguments.</summary>
        Do,
        /// <summary>The story waits for an Answer with one of the Actions.</summary>
        Ask,
        /// <summary>No action was ready for the event named in Text, with its Arguments.</summary>
        Missed,
        /// <summary>The story is over, with the ending named in Text.</summary>
        End,
        /// <summary>The director made the move named in Text. Its one argument is "why".</summary>
        Move,
    }

    /// <summary>Something that a story tells its game. What its kind does not use is empty.</summary>
    public sealed class Effect
    {
        public EffectKind Kind { get; }
        public uint Step { get; }
        /// <summary>What the plot's clock shows in that step.</summary>
        public string Time { get; }
        public string Text { get; }
        public IReadOnlyDictionary<string, string> Arguments { get; }
        public IReadOnlyList<string> Actions { get; }
        /// <summary>What translations and recordings know a line by. Null for all but a line.</summary>
        public string Id { get; }
        /// <summary>Who says a line, or null.</summary>
        public string Speaker { get; }
        /// <summary>Null unless the speaker is a person or a container with a label.</summary>
        public string SpeakerLabel { get; }
        public IReadOnlyList<string> Tags { get; }
        /// <summary>Where a line is said, if only those who are there hear it, or else null.</summary>
        public string Place { get; }
        /// <summary>The people who hear such a line.</summary>
        public IReadOnlyList<string> Present { get; }
        /// <summary>Text again, in stretches of one style. Empty if it has no emphasis.</summary>
        public IReadOnlyList<TextPart> Parts { get; }

        internal Effect(Native.Effect effect)
        {
            string[] details = Native.Texts(effect.Details), none = Array.Empty<string>();
            Kind = effect.Kind;
            Step = effect.Step;
            Time = Native.Text(effect.Time);
            Text = Native.Text(effect.Text);
            Arguments = Native.Named(Kind == EffectKind.Ask ? none : details);
            Actions = Kind == EffectKind.Ask ? details : none;
            Id = Native.Text(effect.Id);
            Speaker = Native.Text(effect.Speaker);
            SpeakerLabel = Native.Text(effect.SpeakerLabel);
            Tags = Native.Texts(effect.Tags);
            Place = Native.Text(effect.Place);
            Present = Native.Texts(effect.Present);
            string[] styled = Native.Texts(effect.Parts);
            var parts = new TextPart[styled.Length / 2];
            for (int i = 0; i < parts.Length; i++) parts[i] = new TextPart(styled[2 * i], styled[2 * i + 1]);
            Parts = parts;
        }
    }

    /// <summary>A stretch of a line that is all in one style.</summary>
    public sealed class TextPart
    {
        public string Text { get; }
        public bool Italic { get; }
        public bool Bold { get; }

        internal TextPart(string style, string text)
        {
            Text = text;
            Italic = style.Contains("italic");
            Bold = style.Contains("bold");
        }
    }

    /// <summary>The tokens of one look in a container.</summary>
    public sealed class Tokens
    {
        /// <summary>Their name, or null.</summary>
        public string Token { get; }
        public string Colour { get; }
        /// <summary>Null if the colour has no states.</summary>
        public string State { get; }
        public IReadOnlyDictionary<string, string> Fields { get; }
        public uint Count { get; }
        /// <summary>Seconds since the oldest of them came.</summary>
        public double Age { get; internal set; }

        internal Tokens(Native.Tokens tokens)
        {
            Token = Native.Text(tokens.Token);
            Colour = Native.Text(tokens.Colour);
            State = Native.Text(tokens.State);
            Fields = Native.Named(Native.Texts(tokens.Fields));
            Count = tokens.Count;
        }
    }

    /// <summary>A choice, or a road, that is on offer.</summary>
    public sealed class Choice
    {
        /// <summary>What Choose takes.</summary>
        public string Name { get; }
        /// <summary>What the player is shown.</summary>
        public string Text { get; }

        internal Choice(string name, string text)
        {
            Name = name;
            Text = text;
        }
    }

    /// <summary>Where a person is, and what they are doing.</summary>
    public sealed class Whereabouts
    {
        /// <summary>Where they are, or else where they are going.</summary>
        public string Place { get; }
        public bool Walking { get; }
        /// <summary>The action that keeps them busy, or null.</summary>
        public string Doing { get; }
        /// <summary>The step in which they leave, arrive or are done, if that can be foreseen.</summary>
        public uint? Until { get; }

        internal Whereabouts(Native.Whereabouts whereabouts)
        {
            Place = Native.Text(whereabouts.Place);
            Walking = whereabouts.Walking != 0;
            Doing = Native.Text(whereabouts.Doing);
            Until = whereabouts.Until < 0 ? (uint?)null : (uint)whereabouts.Until;
        }
    }

    /// <summary>One thing that was done to fit a save to a patched plot.</summary>
    public sealed class Adjustment
    {
        /// <summary>What Name is the name of: "action", "variable", "token" and so on.</summary>
        public string Kind { get; }
        public string Name { get; }
        /// <summary>Whether the player lost anything by it.</summary>
        public bool Lost { get; }
        /// <summary>Whether Restore refuses the save because of it.</summary>
        public bool Misfit { get; }
        /// <summary>For people. The wording may change.</summary>
        public string Message { get; }

        internal Adjustment(Native.Adjustment adjustment)
        {
            Kind = Native.Text(adjustment.Kind);
            Name = Native.Text(adjustment.Name);
            Lost = adjustment.Lost != 0;
            Misfit = adjustment.Misfit != 0;
            Message = Native.Text(adjustment.Message);
        }
    }

    /// <summary>What <see cref="Story.WhyNot"/> and <see cref="Story.TimeUntil"/> can be asked about.</summary>
    public enum Subject { Action, Will, Ending }
}
