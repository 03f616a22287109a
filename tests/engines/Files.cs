// A plot of several files loads from memory.

using System.Collections.Generic;
using System.Text;
using Petriplot;

static class Files
{
    static int Main()
    {
        var files = new Dictionary<string, byte[]>
        {
            ["story/town.xml"] = Encoding.UTF8.GetBytes("<plot version='1'><episode name='fair' file='parts/fair.xml'/></plot>"),
            ["story/parts/fair.xml"] = Encoding.UTF8.GetBytes("<plot version='1'><variable name='stalls' max='9' initial='4'/></plot>"),
            ["story/empty.txt"] = new byte[0],
        };
        using (var plot = Plot.FromFiles("story/town.xml", files))
        using (var story = plot.Start(0))
            return story.Variable("fair.stalls") == 4 ? 0 : 1;
    }
}
