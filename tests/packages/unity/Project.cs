// Imports and plays plots with the Unity package, in the present folder: Project SAMPLE-PLOT.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using Petriplot;
using UnityEditor.AssetImporters;
using UnityEngine;

static class Project
{
    const BindingFlags Any = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;
    const string Town = "plot town\nclock from 08:00\nvariable gold 0..9\nepisode band from ../Shared/bánd.plot\n"
        + "choice work \"Work\"\n  set gold to gold + 1\nending rich\n  if gold == 3\n";
    const string Band = "plot band\nparameter tune = waltz\nchoice listen \"Listen\"\n  > A $tune.\n";

    static readonly List<string> said = new List<string>();

    static void Main(string[] arguments)
    {
        TheSamplePlays(File.ReadAllText(arguments[0]));
        AnEditReachesTheStoryWhereItIs();
        APlotInAPackageKeepsItsPaths();
        AFaultyPlotSaysWhy();
        TheLanguageChangesAsItRuns();
        SavesAndListeners();
        AnIdleFrameMakesNoGarbage();
    }

    static void TheSamplePlays(string starter)
    {
        Write("Assets/starter.plot", starter);
        var runner = new StoryRunner { Asset = Import("Assets/starter.plot") };
        var view = new StoryView { Sibling = runner };
        Method(view, "Awake")();
        Method(runner, "Start")();
        GUILayout.Clicked = "Let him in";
        for (int frame = 0; frame < 60; frame++)
        {
            GUILayout.Labels.Clear();
            Frame(runner);
            Method(view, "LateUpdate")();
            Method(view, "OnGUI")();
        }
        Expect(GUILayout.Labels[1].Substring(7), "The stranger: Bless you. It is no night to be out.");
        Expect(GUILayout.Labels[2], "The end: company");
    }

    static void AnEditReachesTheStoryWhereItIs()
    {
        var runner = PlayTown();
        var (gold, reloads) = (new List<long>(), 0);
        runner.OnVariableChanged.AddListener(change => gold.Add(change.Value));
        runner.OnReloaded.AddListener(misfits => reloads++);
        Frame(runner);
        Frame(runner, "work");
        Expect(Listen(runner), "A waltz.");

        // A slip leaves the story on the last plot that was sound.
        Write("Assets/Shared/bánd.plot", Band.Replace("choice", "chioce"));
        var failed = new PlotImporter().Run("Assets/Story/town.plot", runner.Asset);
        Expect(failed.Errors.Single().Contains("bánd.plot:3") && failed.Sources.Contains("Assets/Shared/bánd.plot"), true);
        Expect(Listen(runner), "A waltz.");

        Write("Assets/Shared/bánd.plot", Band.Replace("waltz", "polka"));
        new PlotImporter().Run("Assets/Story/town.plot", runner.Asset);
        Expect(Listen(runner), "A polka.");

        var jig = new PlotAsset.Parameter { Name = "band.tune", Value = "jig" };
        new PlotImporter { Parameters = new[] { jig } }.Run("Assets/Story/town.plot", runner.Asset);
        Expect(Listen(runner), "A jig.");
        Expect((string.Join(" ", gold.Distinct()), runner.Story.Variable("gold"), reloads), ("0 1", 1L, 2));
    }

    static void APlotInAPackageKeepsItsPaths()
    {
        Write("Library/PackageCache/tales/Story/town.plot", Town);
        Write("Library/PackageCache/tales/Shared/bánd.plot", Band);
        var imported = new PlotImporter().Run("Packages/tales/Story/town.plot");
        Expect(string.Join(" ", imported.Sources), "Packages/tales/Story/town.plot Packages/tales/Shared/bánd.plot");
        // A build has the asset alone.
        Directory.Delete("Library", true);
        Expect(Listen(Play((PlotAsset)imported.mainObject)), "A waltz.");
    }

    static void AFaultyPlotSaysWhy()
    {
        Write("Assets/part.plot", "plot part\nparameter who\naction greet, once\n  > Hello, $who.\n");
        Expect(Failure(() => Play(Import("Assets/part.plot"))), ErrorKind.BadPlot);
        Expect(new PlotImporter { IsStory = false }.Run("Assets/part.plot").Errors.Count, 0);

        Write("Assets/odd.plot", "plot odd\nvariable x 0..1\nending never-so\n  if x == 1\n");
        Expect(new PlotImporter().Run("Assets/odd.plot").Warnings.Any(it => it.Contains("nothing sets `x`")), true);

        Write("Assets/spin.plot", "plot spin\naction start, once\naction spin, instant\n  after start\n");
        var runner = Play(Import("Assets/spin.plot"));
        for (int frame = 0; frame < 3; frame++) Frame(runner);
        Expect(Debug.Console.Count(it => it.StartsWith("error")), 1);
    }

    static void TheLanguageChangesAsItRuns()
    {
        const string plot = "Assets/hail.final.plot", po = "Assets/hail.pl.po";
        const string polish = "msgid \"\"\nmsgstr \"Language: pl\\n\"\n\nmsgctxt \"hail\"\nmsgid \"Hello.\"\nmsgstr \"Cześć.\"\n";
        var importer = new PlotImporter { Languages = new[] { "pl" } };
        Write(plot, "plot hail\nclock from 08:00\naction hail\n  > Hello. #line:hail\n");
        var lacking = importer.Run(plot);
        Expect((lacking.Errors.Count, lacking.Sources.Contains(po)), (1, true));
        Write(po, polish.Replace("Cześć.", "{nobody}"));
        Expect(importer.Run(plot).Errors.Single().Contains("hail.pl.po:6"), true);

        Write(po, polish);
        var runner = Play((PlotAsset)importer.Run(plot).mainObject);
        string In(string language)
        {
            runner.Language = language;
            Frame(runner);
            return said.Last();
        }
        Expect((In("pl"), In(""), In("pl"), In("xx")), ("Cześć.", "Hello.", "Cześć.", "Cześć."));
        Expect(Debug.Console.Last().Contains("no language `xx`"), true);
        Write(po, polish.Replace("Cześć.", "Witaj."));
        importer.Run(plot, runner.Asset);
        Expect(In("pl"), "Witaj.");
    }

    static void SavesAndListeners()
    {
        var runner = PlayTown();
        Frame(runner, "work");
        var save = runner.Story.Save();
        Frame(runner, "work");
        Expect(Failure(() => runner.Restore(save.Substring(0, 40))), ErrorKind.BadSave);
        Expect(runner.Story.Variable("gold"), 2L);

        runner.OnEnd.AddListener(ending => runner.Restore(save));
        Frame(runner, "work");
        Frame(runner);
        Expect((runner.Story.Variable("gold"), runner.Story.Seed), (1L, 7UL));

        runner.OnSay.AddListener(line => runner.Stop());
        Listen(runner);
        Expect(runner.Story, null);
    }

    static void AnIdleFrameMakesNoGarbage()
    {
        var update = Method(PlayTown(), "Update");
        update();
        update();
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int frame = 0; frame < 1000; frame++) update();
        Expect(GC.GetAllocatedBytesForCurrentThread() - before, 0L);
    }

    /// <summary>As Unity does, it keeps only the serialized fields, and puts them in any earlier asset.</summary>
    static AssetImportContext Run(this PlotImporter importer, string path, PlotAsset earlier = null)
    {
        var context = new AssetImportContext { assetPath = path };
        importer.OnImportAsset(context);
        var kept = earlier ?? ScriptableObject.CreateInstance<PlotAsset>();
        foreach (var field in typeof(PlotAsset).GetFields(Any).Where(it => it.IsDefined(typeof(SerializeField))))
            field.SetValue(kept, field.GetValue(context.mainObject));
        context.mainObject = kept;
        return context;
    }

    static PlotAsset Import(string path) => (PlotAsset)new PlotImporter().Run(path).mainObject;

    static StoryRunner PlayTown()
    {
        Write("Assets/Story/town.plot", Town);
        Write("Assets/Shared/bánd.plot", Band);
        return Play(Import("Assets/Story/town.plot"));
    }

    static StoryRunner Play(PlotAsset asset)
    {
        var runner = new StoryRunner { Asset = asset, RandomSeed = false, Seed = 7 };
        runner.OnSay.AddListener(line => said.Add(line.Text));
        Method(runner, "Start")();
        return runner;
    }

    static void Frame(StoryRunner runner, string choice = null)
    {
        if (choice != null) runner.Choose(choice);
        Method(runner, "Update")();
    }

    static string Listen(StoryRunner runner)
    {
        said.Clear();
        Frame(runner, "band.listen");
        return said.Single();
    }

    /// <summary>Unity calls these by name, private or not.</summary>
    static Action Method(MonoBehaviour component, string name) =>
        component.GetType().GetMethod(name, Any).CreateDelegate<Action>(component);

    static void Write(string path, string text)
    {
        Directory.CreateDirectory(Path.GetDirectoryName(path));
        File.WriteAllText(path, text);
    }

    static ErrorKind? Failure(Action call)
    {
        try { call(); }
        catch (PetriplotException failure) { return failure.Kind; }
        return null;
    }

    static void Expect<T>(T found, T expected)
    {
        if (!Equals(found, expected)) throw new Exception($"expected {expected}, and found {found}");
    }
}
