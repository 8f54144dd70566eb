// Leaks a little in each round, and drops much more that is old. Only a major collection frees that.
using System;
using System.Collections.Generic;

static class Sawtooth
{
    static readonly List<int[]> leaked = new List<int[]>();
    static object dropped;

    static void Main()
    {
        for (int round = 0; round < 3; round++) {
            leaked.Add(new int[200000]);
            dropped = new byte[3000000];
            GC.KeepAlive(dropped);
            dropped = null;
            GC.Collect(0);
            GC.Collect();
        }
    }
}
