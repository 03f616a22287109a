using System;
using System.IO;
using System.Linq;
using System.Security.Cryptography;
using System.Text;
using UnityEditor;
using UnityEditor.AssetImporters;
using UnityEngine;

namespace Petriplot
{
    /// <summary>Makes a PlotAsset of each .plot file, and of each .xml file for which it is picked in the Inspector.</summary>
    [ScriptedImporter(1, new[] { "plot" }, new[] { "xml" }, AfterPlugins)]
    public sealed class PlotImporter : ScriptedImporter
    {
        // It calls the native library, which a fresh project must import first.
        const int AfterPlugins = 10000;

        [Tooltip("Untick for a file that is only an episode, a scenario or a trace, and does not load alone.")]
        public bool IsStory = true;
        [Tooltip("Values for the plot's parameters.")]
        public PlotAsset.Parameter[] Parameters = { };
        [Tooltip("With pl here, pub.plot or pub.final.xml takes in pub.pl.po from its folder.")]
        public string[] Languages = { };

        public override void OnImportAsset(AssetImportContext context)
        {
            // There is an asset even after an error, so that the scenes keep their references.
            var asset = ScriptableObject.CreateInstance<PlotAsset>();
            asset.parameters = Parameters;
            try
            {
                if (IsStory) Fill(asset, context);
                else asset.error = $"{context.assetPath} is not imported as a story";
            }
            catch (Exception failure) when (failure is PetriplotException || failure is IOException)
            {
                asset.error = failure.Message;
                context.LogImportError(failure.Message);
                // The fault may be in any episode, and which those are is not known.
                foreach (var path in Directory.EnumerateFiles("Assets", "*", SearchOption.AllDirectories))
                    if (path.EndsWith(".plot") || path.EndsWith(".xml")) context.DependsOnSourceAsset(AssetPath(path));
            }
            asset.Unload();
            asset.revision = Digest(asset);
            context.AddObjectToAsset("plot", asset);
            context.SetMainObject(asset);
        }

        void Fill(PlotAsset asset, AssetImportContext context)
        {
            // The two differ for a file in a package.
            var onDisk = FileUtil.GetPhysicalPath(context.assetPath);
            PlotAsset.StoredFile Store(string file)
            {
                var way = Path.GetRelativePath(Path.GetDirectoryName(onDisk), file);
                var path = AssetPath(Path.Combine(Path.GetDirectoryName(context.assetPath), way));
                // First, so that a file that is missing is awaited.
                context.DependsOnSourceAsset(path);
                return new PlotAsset.StoredFile { path = path, contents = File.ReadAllBytes(file) };
            }

            using (var plot = Plot.Load(onDisk, asset.Settings)) asset.files = plot.Paths().Select(Store).ToArray();
            // From what is stored, as a build will load it.
            foreach (var warning in asset.Plot.Warnings()) context.LogImportWarning(warning);

            var stem = Path.Combine(Path.GetDirectoryName(onDisk), Path.GetFileName(onDisk).Split('.')[0]);
            asset.translations = Languages.Select(language => Store($"{stem}.{language}.po")).ToArray();
            asset.languages = Languages;
            // So that a broken placeholder shows now, and not to a player.
            using var story = asset.Plot.Start(0);
            foreach (var language in Languages) asset.Translate(story, language);
        }

        // With no `..` and no backslash. The made-up root keeps Unity from resolving `Packages`.
        static string AssetPath(string path)
        {
            var root = Path.GetFullPath("/project");
            return Path.GetRelativePath(root, Path.Combine(root, path)).Replace('\\', '/');
        }

        // An import must give the same result each time, so this is no counter.
        static string Digest(PlotAsset asset)
        {
            using var hash = IncrementalHash.CreateHash(HashAlgorithmName.SHA256);
            foreach (var file in asset.files.Concat(asset.translations)) hash.AppendData(file.contents);
            hash.AppendData(Encoding.UTF8.GetBytes(string.Join("\n", asset.Settings) + asset.error));
            return Convert.ToBase64String(hash.GetHashAndReset());
        }
    }
}
