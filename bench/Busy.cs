// Busy.dll work THREADS ROUNDS: a CPU-bound program. Busy.dll events ROUNDS: fills a trace quickly.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;

static class Busy
{
    static object kept;

    static int Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);

    static void Work(int rounds)
    {
        var random = new Random(1);
        for (int round = 0; round < rounds; round++) {
            var counts = new Dictionary<string, int>();
            for (int i = 0; i < 20000; i++) {
                string word = random.Next(5000).ToString();
                counts.TryGetValue(word, out int count);
                counts[word] = count + 1;
            }
            var words = new List<string>(counts.Keys);
            words.Sort(StringComparer.Ordinal);
            kept = words[Fibonacci(28) % words.Count];
        }
    }

    // Each number takes a path of its own, so that there are thousands of stacks.
    [MethodImpl(MethodImplOptions.NoInlining)] static int Left(int path) => Descend(path / 2) + 1;
    [MethodImpl(MethodImplOptions.NoInlining)] static int Right(int path) => Descend(path / 2) + 2;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Descend(int path)
    {
        if (path > 1)
            return path % 2 == 0 ? Left(path) : Right(path);
        kept = new byte[4000];
        try { throw new InvalidOperationException(); } catch (InvalidOperationException) { }
        return 0;
    }

    static void Main(string[] args)
    {
        int count = int.Parse(args[1]);
        if (args[0] == "work") {
            for (int i = 0; i < count; i++)
                new Thread(() => Work(int.Parse(args[2]))).Start();
            return;
        }
        for (int i = 0; i < 50; i++)
            new Thread(() => Thread.Sleep(-1)) { IsBackground = true }.Start();
        for (int i = 0; i < count; i++)
            Descend(4096 + i % 4096);
    }
}
