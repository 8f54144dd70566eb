// Call-heavy work for the benchmarks: Recursion.exe N THREADS.
using System;
using System.Threading;

static class Recursion
{
    // Two methods, so that neighbouring frames differ as they do in real programs.
    static int Even(int n) => n < 2 ? n : Odd(n - 1) + Even(n - 2);
    static int Odd(int n) => n < 2 ? n : Even(n - 1) + Odd(n - 2);

    static void Main(string[] args)
    {
        int n = int.Parse(args[0]);
        var threads = new Thread[int.Parse(args[1])];
        for (int i = 0; i < threads.Length; i++)
            (threads[i] = new Thread(() => Even(n))).Start();
        foreach (var thread in threads)
            thread.Join();
    }
}
