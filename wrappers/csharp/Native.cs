// The functions of petriplot.h, and strings on their way there and back. Strings are marshalled by
// hand, since Mono, IL2CPP and .NET agree on no attribute for UTF-8.

using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Petriplot
{
    internal sealed class PlotHandle : SafeHandle
    {
        public PlotHandle() : base(IntPtr.Zero, true) { }
        public override bool IsInvalid => handle == IntPtr.Zero;
        protected override bool ReleaseHandle() { Native.petriplot_free_plot(handle); return true; }
    }

    internal sealed class StoryHandle : SafeHandle
    {
        public StoryHandle() : base(IntPtr.Zero, true) { }
        public override bool IsInvalid => handle == IntPtr.Zero;
        protected override bool ReleaseHandle() { Native.petriplot_free_story(handle); return true; }
    }

    /// <summary>Names and values as a PetriplotList, for the length of one call.</summary>
    internal sealed class Pairs : IDisposable
    {
        public readonly IntPtr[] List;

        public Pairs(IEnumerable<KeyValuePair<string, string>> pairs)
        {
            var texts = new List<byte[]>();
            foreach (var pair in pairs ?? Array.Empty<KeyValuePair<string, string>>())
            {
                texts.Add(Native.Utf8(pair.Key));
                texts.Add(Native.Utf8(pair.Value));
            }
            List = new IntPtr[texts.Count + 1];
            for (int i = 0; i < texts.Count; i++)
            {
                List[i] = Marshal.AllocHGlobal(texts[i].Length);
                Marshal.Copy(texts[i], 0, List[i], texts[i].Length);
            }
        }

        public void Dispose()
        {
            foreach (var text in List) Marshal.FreeHGlobal(text);
        }
    }

    /// <summary>Files as an array of PetriplotFile, for the length of one call.</summary>
    internal sealed class PinnedFiles : IDisposable
    {
        readonly List<GCHandle> pins = new List<GCHandle>();
        readonly List<Native.File> files = new List<Native.File>();

        public UIntPtr Count => (UIntPtr)files.Count;

        public void Add(string path, byte[] contents)
        {
            if (contents == null) throw new ArgumentNullException(nameof(contents));
            files.Add(new Native.File { Path = Pin(Native.Utf8(path)), Contents = Pin(contents), Length = (UIntPtr)contents.Length });
        }

        // With one to spare, since an empty array may cross as null.
        public Native.File[] ToArray() => new List<Native.File>(files) { default(Native.File) }.ToArray();

        public void Dispose()
        {
            foreach (var pin in pins) pin.Free();
        }

        IntPtr Pin(byte[] bytes)
        {
            pins.Add(GCHandle.Alloc(bytes, GCHandleType.Pinned));
            return pins[pins.Count - 1].AddrOfPinnedObject();
        }
    }

    internal static partial class Native
    {
#if (UNITY_IOS || UNITY_TVOS || UNITY_WEBGL) && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "petriplot";
#endif
        const CallingConvention C = CallingConvention.Cdecl;
        const UnmanagedType Bool = UnmanagedType.I1;

        [StructLayout(LayoutKind.Sequential)]
        public struct Effect
        {
            public EffectKind Kind;
            public uint Step;
            public IntPtr Time, Text, Details, Speaker, SpeakerLabel, Tags, Place, Present, Parts, Id;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct File
        {
            public IntPtr Path, Contents;
            public UIntPtr Length;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Tokens
        {
            public IntPtr Token, Colour, State, Fields;
            public uint Count;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Whereabouts
        {
            public IntPtr Place, Doing;
            public long Until;
            public byte Walking;
        }

        [StructLayout(LayoutKind.Sequential)]
        public struct Adjustment
        {
            public IntPtr Kind, Name, Message;
            public byte Lost, Misfit;
        }

        public static void Check(ErrorKind status)
        {
            if (status != 0) throw new PetriplotException(status, Text(petriplot_error()));
        }

        public static byte[] Utf8(string text)
        {
            if (text == null || text.IndexOf('\0') >= 0)
                throw new PetriplotException(ErrorKind.BadCall, "a text is null, or holds a zero character");
            return Encoding.UTF8.GetBytes(text + "\0");
        }

        public static string Text(IntPtr text)
        {
            if (text == IntPtr.Zero) return null;
            int length = 0;
            while (Marshal.ReadByte(text, length) != 0) length++;
            var bytes = new byte[length];
            Marshal.Copy(text, bytes, 0, length);
            return Encoding.UTF8.GetString(bytes);
        }

        public static string[] Texts(IntPtr list)
        {
            int length = 0;
            while (Marshal.ReadIntPtr(list, length * IntPtr.Size) != IntPtr.Zero) length++;
            var texts = length == 0 ? Array.Empty<string>() : new string[length];
            for (int i = 0; i < length; i++) texts[i] = Text(Marshal.ReadIntPtr(list, i * IntPtr.Size));
            return texts;
        }

        /// <summary>Copies an array that the library has lent. An empty one makes no garbage.</summary>
        public static T[] Items<Lent, T>(IntPtr first, UIntPtr length, Func<Lent, T> copy)
        {
            var items = length == UIntPtr.Zero ? Array.Empty<T>() : new T[(int)length];
            for (int i = 0; i < items.Length; i++) items[i] = copy(Marshal.PtrToStructure<Lent>(first + i * Marshal.SizeOf<Lent>()));
            return items;
        }

        public static IReadOnlyDictionary<string, string> Named(string[] texts)
        {
            var named = new SortedDictionary<string, string>(StringComparer.Ordinal);
            for (int i = 0; i + 1 < texts.Length; i += 2) named[texts[i]] = texts[i + 1];
            return named;
        }

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr petriplot_error();
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_load(
            byte[] fileName, byte[] contents, UIntPtr length, IntPtr[] settings, out PlotHandle plot);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_load_files(byte[] path, File[] files, UIntPtr count, IntPtr[] settings, out PlotHandle plot);
        [DllImport(Library, CallingConvention = C)]
        public static extern void petriplot_free_plot(IntPtr plot);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_start(PlotHandle plot, ulong seed, out StoryHandle story);
        [DllImport(Library, CallingConvention = C)]
        public static extern void petriplot_free_story(IntPtr story);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_save(StoryHandle story, out IntPtr save);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_restore(
            PlotHandle plot, byte[] save, UIntPtr length, [Out] IntPtr[] misfits, out StoryHandle story);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_advance(IntPtr story, double seconds);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_want(StoryHandle story, byte[] will);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_withdraw(StoryHandle story, byte[] will);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_post(StoryHandle story, byte[] name, IntPtr[] arguments);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_set_fact(
            StoryHandle story, byte[] name, IntPtr[] arguments, [MarshalAs(Bool)] bool holds);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_set_variable(StoryHandle story, byte[] name, long value);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_answer(StoryHandle story, byte[] action);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_direct(StoryHandle story, byte[] policy);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_next_effect(IntPtr story, out IntPtr effect);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_next_wake(StoryHandle story, out double seconds);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_elapsed(StoryHandle story, out double seconds);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_step(StoryHandle story, out uint step);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_seed(StoryHandle story, out ulong seed);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_adjustments(
            StoryHandle story, out IntPtr adjustments, out UIntPtr length);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_ending(StoryHandle story, out IntPtr ending);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_question(StoryHandle story, out IntPtr actions);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_variable(StoryHandle story, byte[] name, out long value);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_tokens(
            StoryHandle story, byte[] container, out IntPtr tokens, out UIntPtr length);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_available_wills(StoryHandle story, out IntPtr wills);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_choices(StoryHandle story, out IntPtr choices);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_choose(StoryHandle story, byte[] choice);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_whereabouts(
            StoryHandle story, byte[] person, out Whereabouts whereabouts);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_why_not(
            StoryHandle story, byte[] subject, byte[] name, out IntPtr reasons);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_legal(StoryHandle story, out IntPtr events);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_is_legal(
            StoryHandle story, byte[] name, [MarshalAs(Bool)] out bool isLegal);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_try_event(StoryHandle story, byte[] name);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_event_id(PlotHandle plot, byte[] name, out UIntPtr id);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_is_legal_id(
            StoryHandle story, UIntPtr id, [MarshalAs(Bool)] out bool isLegal);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_try_event_id(StoryHandle story, UIntPtr id);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_take_notices(
            StoryHandle story, out IntPtr preload, out IntPtr unload);
        [DllImport(Library, CallingConvention = C)]
        public static extern ErrorKind petriplot_next_notice(StoryHandle story, out double seconds);
    }
}
