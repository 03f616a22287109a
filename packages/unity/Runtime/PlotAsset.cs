using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;
using UnityEngine;

[assembly: InternalsVisibleTo("Petriplot.Unity.Editor")]

namespace Petriplot
{
    /// <summary>An imported plot. It holds its episodes and translations, so a build needs no other file.</summary>
    public sealed class PlotAsset : ScriptableObject
    {
        [Serializable]
        internal sealed class StoredFile
        {
            public string path;
            public byte[] contents;
        }

        [Serializable]
        public sealed class Parameter
        {
            public string Name, Value;
        }

        // The first is the plot's own.
        [SerializeField, HideInInspector] internal StoredFile[] files = { };
        [SerializeField, HideInInspector] internal StoredFile[] translations = { };
        [SerializeField, HideInInspector] internal string[] languages = { };
        [SerializeField, HideInInspector] internal Parameter[] parameters = { };
        [SerializeField, HideInInspector] internal string error = "";
        // Another after each import that changes anything.
        [SerializeField, HideInInspector] internal string revision = "";

        [NonSerialized] Plot plot;
        [NonSerialized] string loadedRevision;

        /// <summary>Why the import failed, or null.</summary>
        public string Error => error == "" ? null : error;

        /// <summary>Loaded at the first use, and shared. The asset disposes of it.</summary>
        /// <exception cref="PetriplotException">The import failed.</exception>
        public Plot Plot
        {
            get
            {
                if (Error != null) throw new PetriplotException(ErrorKind.BadPlot, Error);
                if (plot != null && loadedRevision == revision) return plot;
                Unload();
                var contents = files.Select(it => KeyValuePair.Create(it.path, it.contents));
                plot = Plot.FromFiles(files[0].path, contents, Settings);
                loadedRevision = revision;
                return plot;
            }
        }

        /// <summary>Those that it was imported with, such as "pl".</summary>
        public IReadOnlyList<string> Languages => languages;

        /// <summary>Has a story of this plot speak one of its Languages, or with null or "" the plot's own.</summary>
        public void Translate(Story story, string language)
        {
            int index = Array.IndexOf(languages, language);
            if (string.IsNullOrEmpty(language)) story.ResetLanguage();
            else if (index >= 0) story.SetLanguage(translations[index].path, translations[index].contents);
            else throw new PetriplotException(ErrorKind.Unknown, $"no language `{language}`; add it to the plot's Languages");
        }

        internal IEnumerable<KeyValuePair<string, string>> Settings =>
            parameters.Select(it => KeyValuePair.Create(it.Name, it.Value));

        // Its stories go on.
        internal void Unload()
        {
            plot?.Dispose();
            plot = null;
        }

        void OnDisable() => Unload();
    }
}
