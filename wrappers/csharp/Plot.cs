using System;
using System.Collections.Generic;
using System.Text;

namespace Petriplot
{
    /// <summary>A loaded plot. It never changes, so any number of threads can share it.</summary>
    public sealed class Plot : IDisposable
    {
        readonly PlotHandle plot;

        /// <param name="fileName">What messages call it.</param>
        /// <param name="contents">The file's bytes, such as a TextAsset's.</param>
        /// <param name="settings">Values for the plot's parameters.</param>
        public Plot(string fileName, byte[] contents, IEnumerable<KeyValuePair<string, string>> settings = null)
        {
            if (contents == null) throw new ArgumentNullException(nameof(contents));
            using (var pairs = new Pairs(settings))
            {
                var length = (UIntPtr)contents.Length;
                // An empty array may cross as null, which would ask for the file to be read.
                if (contents.Length == 0) contents = new byte[1];
                Native.Check(Native.petriplot_load(Native.Utf8(fileName), contents, length, pairs.List, out plot));
            }
        }

        /// <summary>Reads a plot and its episodes from the disk.</summary>
        /// <param name="path">The plot's file.</param>
        /// <param name="settings">Values for the plot's parameters.</param>
        public static Plot Load(string path, IEnumerable<KeyValuePair<string, string>> settings = null)
        {
            using (var pairs = new Pairs(settings))
            {
                Native.Check(Native.petriplot_load(Native.Utf8(path), null, UIntPtr.Zero, pairs.List, out var plot));
                return new Plot(plot);
            }
        }

        /// <summary>Loads a plot of several files.</summary>
        /// <param name="path">Which of the files is the plot.</param>
        /// <param name="files">The bytes of the plot and of its episodes, by path.</param>
        /// <param name="settings">Values for the plot's parameters.</param>
        public static Plot FromFiles(
            string path,
            IEnumerable<KeyValuePair<string, byte[]>> files,
            IEnumerable<KeyValuePair<string, string>> settings = null)
        {
            if (files == null) throw new ArgumentNullException(nameof(files));
            using (var pairs = new Pairs(settings))
            using (var pinned = new PinnedFiles())
            {
                foreach (var file in files) pinned.Add(file.Key, file.Value);
                Native.Check(Native.petriplot_load_files(Native.Utf8(path), pinned.ToArray(), pinned.Count, pairs.List, out var plot));
                return new Plot(plot);
            }
        }

        Plot(PlotHandle plot) => this.plot = plot;

        /// <summary>The same plot, seed and calls give the same story on every platform.</summary>
        public Story Start(ulong seed)
        {
            Native.Check(Native.petriplot_start(plot, seed, out var story));
            return new Story(story);
        }

        /// <summary>Goes on from a save, of this plot or of an earlier version of it.</summary>
        public Story Restore(string save) => Reopen(save, null);

        /// <summary>As Restore, but goes on in spite of misfits, and lists them.</summary>
        public Story Salvage(string save, out string[] misfits)
        {
            var list = new IntPtr[1];
            var story = Reopen(save, list);
            misfits = Native.Texts(list[0]);
            GC.KeepAlive(story);
            return story;
        }

        /// <summary>The id of one of the guard's events. An edit of the plot may change it.</summary>
        public int EventId(string name)
        {
            Native.Check(Native.petriplot_event_id(plot, Native.Utf8(name), out var id));
            return (int)id;
        }

        /// <summary>All that it declares, by kind and then in the order of the file.</summary>
        public PlotPart[] Parts()
        {
            Native.Check(Native.petriplot_parts(plot, out var first, out var length));
            return Copied(Native.Items<Native.Part, PlotPart>(first, length, it => new PlotPart(it)));
        }

        /// <summary>The files that it was read from: its own, and its episodes'.</summary>
        public string[] Paths()
        {
            Native.Check(Native.petriplot_paths(plot, out var paths));
            return Copied(Native.Texts(paths));
        }

        /// <summary>The likely slips that were found while loading.</summary>
        public string[] Warnings()
        {
            Native.Check(Native.petriplot_warnings(plot, out var warnings));
            return Copied(Native.Texts(warnings));
        }

        /// <summary>Its stories go on.</summary>
        public void Dispose() => plot.Dispose();

        internal PlotHandle Handle => plot;

        // The collector must not free the plot while what it has lent is being read.
        T Copied<T>(T copy)
        {
            GC.KeepAlive(plot);
            return copy;
        }

        Story Reopen(string save, IntPtr[] misfits)
        {
            if (save == null) throw new ArgumentNullException(nameof(save));
            // With a byte to spare, so that the array is never empty.
            var bytes = Encoding.UTF8.GetBytes(save + "\0");
            Native.Check(Native.petriplot_restore(plot, bytes, (UIntPtr)(bytes.Length - 1), misfits, out var story));
            return new Story(story);
        }
    }
}
