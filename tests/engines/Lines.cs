// A line comes through the C interface with all its data.

using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using Petriplot;

static class Lines
{
    const string Xml = @"<plot version='2'><place name='inn'/>
        <person name='you' at='inn' played='true'/><person name='ilse' label='Ilse' at='inn'/>
        <action name='talk' times='1'><say speaker='ilse' tags='low sad' at='inn'>Not ***{1 + 1}***</say><say>Oh.</say></action>
        </plot>";

    static string Describe(Effect it)
    {
        var parts = it.Parts.Select(part => $"{part.Text}/{part.Italic}/{part.Bold}");
        var lists = new[] { it.Tags, it.Present, parts }.Select(list => string.Join(",", list));
        return string.Join("|", new[] { it.Text, it.Speaker ?? "-", it.SpeakerLabel ?? "-", it.Place ?? "-" }.Concat(lists));
    }

    static int Main()
    {
        var files = new Dictionary<string, byte[]> { ["inn.xml"] = Encoding.UTF8.GetBytes(Xml) };
        var told = new List<string>();
        using (var plot = Plot.FromFiles("inn.xml", files))
        using (var story = plot.Start(0))
        {
            story.Advance(60);
            for (Effect it; (it = story.NextEffect()) != null;)
                if (it.Kind == EffectKind.Say) told.Add(Describe(it));
        }
        string[] right = { "Not 2|ilse|Ilse|inn|low,sad|you,ilse|Not /False/False,2/True/True", "Oh.|-|-|-|||" };
        if (told.SequenceEqual(right)) return 0;
        told.ForEach(Console.Error.WriteLine);
        return 1;
    }
}
