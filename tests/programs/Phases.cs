// Spends known times in known places. It prints how long its recursion really took.
using System;
using System.Diagnostics;
using System.Threading;

static class Phases
{
    static void Nap(int ms) => Thread.Sleep(ms);
    static void Early() => Nap(200);
    static void Late() => Nap(100);
    static void Middle() => Nap(400);
    static void Tiny() { }

    static void Recurse(int depth)
    {
        Nap(10);
        if (depth > 1)
            Recurse(depth - 1);
    }

    static void Burst()
    {
        for (int i = 0; i < 3000000; i++)
            Tiny();
    }

    static void AfterBurst() => Nap(80);

    static void Main()
    {
        Early();
        Middle();
        Late();
        var watch = Stopwatch.StartNew();
        Recurse(10);
        Console.WriteLine(watch.Elapsed.Ticks * 100);
        Burst();
        AfterBurst();
    }
}
