// Prints the lines, choices and whereabouts of people.xml, as people.mjs does.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text;
using Petriplot;

static class People
{
    static void Show(params object[] words) =>
        Console.WriteLine(string.Join("|", words.Select(it => it is bool ? it.ToString().ToLower() : it ?? "-")));

    static void Look(Story story)
    {
        for (Effect it; (it = story.NextEffect()) != null;)
        {
            if (it.Kind != EffectKind.Say) continue;
            Show("say", it.Text, it.Speaker, it.SpeakerLabel, it.Place, string.Join(",", it.Tags), string.Join(",", it.Present));
            foreach (var part in it.Parts) Show("part", part.Text, part.Italic, part.Bold);
        }
        var you = story.Whereabouts("you");
        Show("you", you.Place, you.Walking, you.Doing, you.Until);
        foreach (var choice in story.Choices()) Show("choice", choice.Name, choice.Text);
    }

    static void Try(Action call)
    {
        try { call(); }
        catch (PetriplotException error) { Show("error", error.Message); }
    }

    static void Main(string[] args)
    {
        Console.OutputEncoding = new UTF8Encoding(false);
        var files = new Dictionary<string, byte[]> { [args[0]] = File.ReadAllBytes(args[0]) };
        using (var plot = Plot.FromFiles(args[0], files))
        using (var story = plot.Start(0))
        {
            Look(story);
            foreach (var choice in new[] { "talk", "go-mill", "go-mill", "talk", "fly" })
            {
                Try(() => story.Choose(choice));
                story.Advance(59);
                Look(story);
            }
            Try(() => story.Whereabouts("nobody"));
        }
    }
}
