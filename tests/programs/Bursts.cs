// Bursts.exe SECONDS: works in bursts of a millisecond or two, partly in the kernel, and sleeps for one
// in between. It prints each phase's name and the nanoseconds of CPU time that it truly took.
using System;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

static unsafe class Bursts
{
    [DllImport("libc")] static extern int clock_gettime(int clock, long* time);
    [DllImport("libc")] static extern int open(string path, int flags);
    [DllImport("libc")] static extern long read(int descriptor, IntPtr buffer, long size);

    const int ThreadClock = 3, BufferSize = 1 << 20;
    static readonly int zeros = open("/dev/zero", 0);
    static readonly IntPtr buffer = Marshal.AllocHGlobal(BufferSize);
    static long sink;

    static long CpuTime()
    {
        long* time = stackalloc long[2];
        clock_gettime(ThreadClock, time);
        return time[0] * 1000000000 + time[1];
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Burn(int turns)
    {
        long x = 1;
        for (int i = 0; i < turns; i++)
            x = x * 6364136223846793005 + i;
        sink = x;
    }

    [MethodImpl(MethodImplOptions.NoInlining)] static void First() => Burn(400000);
    [MethodImpl(MethodImplOptions.NoInlining)] static void Last() => Burn(1000000);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void InKernel()
    {
        for (int i = 0; i < 12; i++)
            read(zeros, buffer, BufferSize);
    }

    static void Main(string[] args)
    {
        Action[] phases = { First, InKernel, Last };
        var spent = new long[phases.Length];
        for (long end = CpuTime() + 1000000000L * int.Parse(args[0]); CpuTime() < end; Thread.Sleep(1)) {
            for (int i = 0; i < phases.Length; i++) {
                long start = CpuTime();
                phases[i]();
                spent[i] += CpuTime() - start;
            }
        }
        for (int i = 0; i < phases.Length; i++)
            Console.WriteLine($"{phases[i].Method.Name} {spent[i]}");
    }
}
