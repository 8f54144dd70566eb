// Closed.exe FILE: started with standard streams closed, it writes to FILE which of the numbers 0 to
// 2 were free for it, each time that it looked. Then it uses the console.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Runtime.InteropServices;

static class Closed
{
    [DllImport("libc")] static extern int open(string path, int flags);
    [DllImport("libc")] static extern int close(int descriptor);

    static void Main(string[] args)
    {
        var seen = new SortedSet<int>();
        for (var clock = Stopwatch.StartNew(); clock.ElapsedMilliseconds < 300;) {
            int lowest = open("/dev/null", 0);
            seen.Add(Math.Min(lowest, 3));
            close(lowest);
        }
        Console.Out.Flush();
        File.WriteAllText(args[0], string.Join(" ", seen));
    }
}
