// The functions of petriplot.h for what a game shows, and for reloading and recording.

using System;
using System.Runtime.InteropServices;

namespace Petriplot
{
    internal static partial class Native
    {
        [StructLayout(LayoutKind.Sequential)]
        public struct Offer
        {
            public IntPtr Kind, Name, Text;
            public double Age, TimeLeft;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Presence
        {
            public IntPtr Person, Label, Place, PlaceLabel, Doing, DoingLabel;
            public double TimeLeft;
            public byte Walking;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Change
        {
            public IntPtr Name, Text;
            public long Was, Value;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Part
        {
            public IntPtr Kind, Name, Label;
        }

        /// <summary>The library spells a kind in lower case.</summary>
        public static byte[] Word(Enum kind) => Utf8(kind.ToString().ToLowerInvariant());

        public static T Kind<T>(IntPtr word) => (T)Enum.Parse(typeof(T), Text(word), true);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr petriplot_version();
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_parts(PlotHandle plot, out IntPtr parts, out UIntPtr length);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_paths(PlotHandle plot, out IntPtr paths);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_warnings(PlotHandle plot, out IntPtr warnings);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_offers(StoryHandle story, out IntPtr offers, out UIntPtr length);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_time_until(StoryHandle story, byte[] subject, byte[] name, out double seconds);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_who_is_where(StoryHandle story, out IntPtr people, out UIntPtr length);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_take_changes(IntPtr story, out IntPtr changes, out UIntPtr length);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_variable_text(StoryHandle story, byte[] name, out IntPtr text);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_token_age(StoryHandle story, byte[] container, UIntPtr index, out double seconds);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_label(StoryHandle story, byte[] kind, byte[] name, out IntPtr label);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_set_language(StoryHandle story, byte[] fileName, byte[] contents, UIntPtr length);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_language(StoryHandle story, out IntPtr language);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_reload(StoryHandle story, PlotHandle plot, out IntPtr misfits);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_trace(StoryHandle story, out IntPtr trace);
    }
}
