// Tricks.exe TRICK...: plays each trick of tricks.c, or one of its own, and prints its result.
using System;
using System.IO;
using System.Runtime.InteropServices;
using System.Threading;

static class Tricks
{
    [DllImport("tricks")] static extern void burn(int milliseconds);
    [DllImport("tricks")] static extern int count_perf_events();
    [DllImport("tricks")] static extern long play(string trick);

    static long AwaitPerf()
    {
        while (count_perf_events() == 0)
            burn(5);
        burn(20);
        return 0;
    }

    static long WorkOnThread()
    {
        var thread = new Thread(() => burn(300));
        thread.Start();
        thread.Join();
        return 0;
    }

    // Returns how many descriptors the process gains by 1,200 threads that have each run.
    static long Crowd()
    {
        int before = Directory.GetFileSystemEntries("/proc/self/fd").Length;
        for (int i = 0; i < 1200; i++) {
            var hasRun = new SemaphoreSlim(0);
            new Thread(() => { hasRun.Release(); Thread.Sleep(-1); }, 256 << 10) { IsBackground = true }.Start();
            hasRun.Wait();
        }
        return Directory.GetFileSystemEntries("/proc/self/fd").Length - before;
    }

    static long HandOff()
    {
        AutoResetEvent ping = new AutoResetEvent(false), pong = new AutoResetEvent(false);
        new Thread(() => { while (ping.WaitOne()) pong.Set(); }) { IsBackground = true }.Start();
        for (int i = 0; i < 30000; i++)
            WaitHandle.SignalAndWait(ping, pong);
        return count_perf_events();
    }

    static void Main(string[] tricks)
    {
        foreach (string trick in tricks) {
            Console.WriteLine(
                trick == "await-perf" ? AwaitPerf() :
                trick == "count-events" ? count_perf_events() :
                trick == "thread" ? WorkOnThread() :
                trick == "hand-off" ? HandOff() :
                trick == "crowd" ? Crowd() : play(trick));
        }
    }
}
