// Split.exe managed|native SECONDS: splits that much CPU time 60/30/10, or spends it in native code, with
// twenty idle threads beside it. It prints how often those were interrupted.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static class Split
{
    [DllImport("libc")] static extern int poll(IntPtr descriptors, int count, int timeout);
    [DllImport("libc")] static extern long clock();
    [DllImport("spin")] static extern void spin(long turns);

    static int interruptions;
    static long sink;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Burn<T>(T unused, int turns)
    {
        long x = 1;
        for (int i = 0; i < turns; i++)
            x = x * 6364136223846793005 + i;
        sink = x;
    }

    [MethodImpl(MethodImplOptions.NoInlining)] static void Sixty(int unit) => Burn("", 6 * unit);
    [MethodImpl(MethodImplOptions.NoInlining)] static void Thirty(int unit) => Burn("", 3 * unit);
    [MethodImpl(MethodImplOptions.NoInlining)] static void Ten(int unit) => Burn("", unit);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Idle()
    {
        for (;;)
            if (poll(IntPtr.Zero, 0, 100) < 0)
                Interlocked.Increment(ref interruptions);
    }

    static void Main(string[] args)
    {
        for (int i = 0; i < 20; i++)
            new Thread(Idle) { IsBackground = true, Name = "idle" }.Start();
        var random = new Random(1);
        for (long end = clock() + 1000000L * int.Parse(args[1]); clock() < end;) {
            int unit = random.Next(500000, 1500000);
            if (args[0] == "native") {
                spin(unit);
            } else {
                Sixty(unit);
                Thirty(unit);
                Ten(unit);
            }
        }
        Console.WriteLine(interruptions);
    }
}
