// Shared generic code, whose every call to Equals goes through Mono's trampolines.
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;

static class Lookups
{
    static void Main()
    {
        List<string> names = Enumerable.Range(0, 2000).Select(number => "item" + number).ToList();
        for (var self = Process.GetCurrentProcess(); self.TotalProcessorTime.TotalSeconds < 1;)
        {
            for (int i = 0; i < 1000; i++)
                names.IndexOf("missing");
        }
    }
}
