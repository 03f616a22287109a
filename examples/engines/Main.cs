// Makes the calls on standard input through the C# wrapper: Main.exe PLOT SEED.

using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text;
using Petriplot;

static class Program
{
    static Plot plot;
    static Story story;

    static void Main(string[] args)
    {
        Console.InputEncoding = Console.OutputEncoding = new UTF8Encoding(false);
        CultureInfo.CurrentCulture = CultureInfo.InvariantCulture;
        plot = Load(args[0]);
        story = plot.Start(ulong.Parse(args[1]));
        for (string line; (line = Console.ReadLine()) != null;)
        {
            Console.WriteLine($"> {line}");
            try { Call(line.Split(' ')); }
            catch (PetriplotException error) { Console.WriteLine($"error: {error.Message}"); }
        }
        story.Dispose();
        plot.Dispose();
    }

    static void Call(string[] word)
    {
        switch (word[0])
        {
            case "advance": story.Advance(double.Parse(word[1])); break;
            case "want": story.Want(word[1]); break;
            case "withdraw": story.Withdraw(word[1]); break;
            case "post": story.Post(word[1], Pairs(word, 2)); break;
            case "fact": story.SetFact(word[1], Pairs(word, 3), bool.Parse(word[2])); break;
            case "set": story.SetVariable(word[1], long.Parse(word[2])); break;
            case "answer": story.Answer(word[1]); break;
            case "direct": story.Direct(File.ReadAllText(word[1])); break;
            case "effects":
                for (Effect it; (it = story.NextEffect()) != null;)
                    Show($"{it.Step} {it.Time} {Lower(it.Kind)} [{it.Text}]", it.Id != null ? new[] { it.Id } : it.Actions.Concat(Flat(it.Arguments)));
                break;
            case "status":
                Console.WriteLine(
                    $"step {story.Step} elapsed {Ms(story.Elapsed)} wake {Ms(story.NextWake)} notice {Ms(story.NextNotice)}");
                Show("question", story.Question());
                Console.WriteLine($"ending {story.Ending}".TrimEnd());
                break;
            case "variable": Console.WriteLine(story.Variable(word[1])); break;
            case "tokens":
                foreach (var it in story.Tokens(word[1]))
                    Show($"{it.Count} {it.Token ?? "-"} {it.Colour} {it.State ?? "-"} age {Ms(it.Age)}", Flat(it.Fields));
                break;
            case "wills": Show("wills", story.AvailableWills()); break;
            case "why": Show("why", story.WhyNot((Subject)Enum.Parse(typeof(Subject), word[1], true), word[2])); break;
            case "legal": Show("legal", story.Legal()); break;
            case "is-legal":
                int id = plot.EventId(word[1]);
                Console.WriteLine($"{id} {Lower(story.IsLegal(word[1]))} {Lower(story.IsLegal(id))}");
                break;
            case "try":
                string[] legal;
                if (!story.TryEvent(plot.EventId(word[1]), out legal)) Show("only", legal);
                break;
            case "notices":
                string[] preload, unload;
                story.TakeNotices(out preload, out unload);
                Show("preload", preload);
                Show("unload", unload);
                break;
            case "save":
                string save = story.Save();
                Console.WriteLine(save);
                GoOn(plot.Restore(save));
                break;
            case "restore": GoOn(plot.Restore(word[1])); break;
            case "patch":
                string[] misfits;
                var patched = Load(word[1]);
                plot.Dispose();
                plot = patched;
                GoOn(plot.Salvage(story.Save(), out misfits));
                Show("misfits", misfits);
                foreach (var it in story.Adjustments())
                    Console.WriteLine($"adjusted {it.Kind} {it.Name} lost {(it.Lost ? 1 : 0)} misfit {(it.Misfit ? 1 : 0)}");
                Console.WriteLine($"seed {story.Seed}");
                break;
            case "reload":
                plot = Load(word[1]);
                Show("misfits", story.Reload(plot));
                break;
            case "trace": Console.Write(story.Trace()); break;
            default: ScreenCall(word); break;
        }
    }

    // The calls for what a game shows.
    static void ScreenCall(string[] word)
    {
        switch (word[0])
        {
            case "offers":
                foreach (var it in story.Offers())
                    Console.WriteLine($"{Lower(it.Kind)} {it.Name} [{it.Text}] age {Ms(it.Age)} left {Ms(it.TimeLeft)}");
                break;
            case "choose": story.Choose(word[1]); break;
            case "until": Console.WriteLine(Ms(story.TimeUntil((Subject)Enum.Parse(typeof(Subject), word[1], true), word[2]))); break;
            case "people":
                foreach (var it in story.WhoIsWhere())
                {
                    Console.Write($"{it.Person} [{it.Label}] {it.Place} [{it.PlaceLabel}] {(it.Walking ? 1 : 0)} ");
                    Console.WriteLine($"{it.Doing ?? "-"} [{it.DoingLabel ?? "-"}] left {Ms(it.TimeLeft)}");
                }
                break;
            case "changes":
                foreach (var it in story.TakeChanges()) Console.WriteLine($"{it.Name} {it.Was} {it.Value} [{it.Text}]");
                break;
            case "text": Console.WriteLine(story.VariableText(word[1])); break;
            case "parts":
                foreach (var it in plot.Parts())
                    Console.WriteLine($"{Lower(it.Kind)} {it.Name} [{it.Label ?? "-"}] [{story.Label(it.Kind, it.Name)}]");
                break;
            case "language":
                if (word.Length > 1) story.SetLanguage(word[1], File.ReadAllBytes(word[1]));
                else story.ResetLanguage();
                Console.WriteLine($"language {story.Language}".TrimEnd());
                break;
            case "version": Console.WriteLine(Runtime.Version); break;
            default: Console.WriteLine("error: no such call"); break;
        }
    }

    static Plot Load(string file) => new Plot(file, File.ReadAllBytes(file));

    static void GoOn(Story restored)
    {
        story.Dispose();
        story = restored;
    }

    static void Show(string head, IEnumerable<string> list) => Console.WriteLine(string.Join(" ", list.Prepend(head)));

    static Dictionary<string, string> Pairs(string[] word, int from) =>
        Enumerable.Range(0, (word.Length - from) / 2).ToDictionary(i => word[from + 2 * i], i => word[from + 2 * i + 1]);

    static IEnumerable<string> Flat(IReadOnlyDictionary<string, string> pairs) =>
        pairs.SelectMany(pair => new[] { pair.Key, pair.Value });

    static string Lower(object value) => value.ToString().ToLowerInvariant();

    static double Ms(double seconds) => double.IsInfinity(seconds) ? -1 : Math.Round(seconds * 1000);
}
