// Frames.exe CALLS FRAMES: works and waits by turns, as a game does, and prints how long it worked.
using System;
using System.Diagnostics;
using System.Threading;

static class Frames
{
    static void Tiny() { }
    static void Work(int calls) { for (int i = 0; i < calls; i++) Tiny(); }
    static void Wait() => Thread.Sleep(1);

    static void Main(string[] args)
    {
        int calls = int.Parse(args[0]);
        var working = new Stopwatch();
        for (int frame = int.Parse(args[1]); frame > 0; frame--) {
            working.Start();
            Work(calls);
            working.Stop();
            Wait();
        }
        Console.WriteLine(working.Elapsed.Ticks * 100);
    }
}
