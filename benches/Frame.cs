// What a frame in which nothing happens costs through the C# wrapper. It fails if one makes garbage.
// docs/performance.md says how to run it.

using System;
using System.Diagnostics;
using System.IO;
using Petriplot;

static class Frame
{
    const int Rounds = 30, Frames = 5000;

    static int Main(string[] args)
    {
        using (var plot = new Plot(args[0], File.ReadAllBytes(args[0])))
        using (var story = plot.Start(1))
        {
            // The story is at its busiest: it is watched for offers and changes, and is recording.
            story.Advance(0);
            story.Offers();
            story.TakeChanges();
            while (story.NextEffect() != null) { }
            if (story.NextWake < 2.0 * Rounds * Frames / 200) throw new ArgumentException("this plot does not rest for long enough");

            long garbage = Measure("Advance and NextEffect", () =>
            {
                story.Advance(1.0 / 200);
                return story.NextEffect() == null;
            });
            garbage += Measure("with TakeChanges", () =>
            {
                story.Advance(1.0 / 200);
                return story.NextEffect() == null && story.TakeChanges().Length == 0;
            });
            return garbage == 0 ? 0 : 1;
        }
    }

    static long Measure(string what, Func<bool> isIdle)
    {
        // The first call compiles it.
        isIdle();
        long best = long.MaxValue, before = GC.GetAllocatedBytesForCurrentThread();
        for (int round = 0; round < Rounds; round++)
        {
            long start = Stopwatch.GetTimestamp();
            for (int frame = 0; frame < Frames; frame++)
                if (!isIdle()) throw new InvalidOperationException("something has happened");
            best = Math.Min(best, Stopwatch.GetTimestamp() - start);
        }
        long garbage = GC.GetAllocatedBytesForCurrentThread() - before;
        Console.WriteLine($"{what}: {best * 1e9 / Stopwatch.Frequency / Frames:F0} ns a frame, {garbage} bytes of garbage");
        return garbage;
    }
}
