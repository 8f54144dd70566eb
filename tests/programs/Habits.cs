// Habits.exe HABIT: things that ordinary programs do, and that mislead a careless profiler.
using System;
using System.Collections.Generic;
using System.Net.Sockets;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

class Item { public byte[] Data = new byte[100]; }

static class Habits
{
    static readonly List<Item> leaked = new List<Item>();
    static readonly Item[] slots = new Item[300000];
    public static object Sink;
    public static long Sum;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Burn(int turns)
    {
        long x = 1;
        for (int i = 0; i < turns; i++)
            x = x * 6364136223846793005 + i;
        Sum = x;
    }

    [DllImport("libc")] static extern int clock_gettime(int clock, long[] time);

    static long shortNanoseconds;

    static long ThreadNanoseconds()
    {
        var time = new long[2];
        clock_gettime(3, time);
        return time[0] * 1000000000 + time[1];
    }

    [MethodImpl(MethodImplOptions.NoInlining)] static void Short() => Burn(1000000);

    // Prints the CPU time that Short truly took.
    static void ShortThreads()
    {
        while (shortNanoseconds < 1000000000) {
            var thread = new Thread(() => {
                long start = ThreadNanoseconds();
                Short();
                shortNanoseconds += ThreadNanoseconds() - start;
            });
            thread.Start();
            thread.Join();
        }
        Console.WriteLine(shortNanoseconds);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Receive()
    {
        var socket = new UdpClient(new System.Net.IPEndPoint(System.Net.IPAddress.Loopback, 0)).Client;
        socket.ReceiveTimeout = 300;
        try { socket.Receive(new byte[1]); } catch (SocketException) { Console.WriteLine("timed out"); }
    }

    static int Descend(int depth)
    {
        if (depth == 0)
            Burn(100000000);
        return depth == 0 ? 0 : Descend(depth - 1) + 1;
    }

    static void LateLeak()
    {
        GC.Collect();
        GC.Collect();
        for (int i = 0; i < 20000; i++) {
            leaked.Add(new Item());
            Sink = new byte[2000];
        }
        GC.Collect(0);
        Thread.Sleep(300);
    }

    static void Turnover()
    {
        for (int i = 0; i < 3000000; i++)
            slots[i % slots.Length] = new Item();
    }

    // Mono walks the stack of a thread that is interrupted, much as it does for a sample.
    static void Interrupts()
    {
        int caught = 0;
        var target = new Thread(() => {
            for (;;)
                try { Interlocked.Increment(ref caught); Thread.Sleep(5); } catch (ThreadInterruptedException) { }
        }) { IsBackground = true };
        target.Start();
        var watch = System.Diagnostics.Stopwatch.StartNew();
        for (int sent = 0; watch.ElapsedMilliseconds < 1500; sent++) {
            while (Volatile.Read(ref caught) == sent)
                Thread.Yield();
            target.Interrupt();
        }
        Console.WriteLine("done");
    }

    static async Task Fail()
    {
        await Task.Yield();
        Sink = new Dictionary<int, int>()[1];
    }

    static async Task Await()
    {
        try { await Fail(); } catch (KeyNotFoundException) { }
    }

    static void Main(string[] args)
    {
        switch (args[0]) {
        case "short-threads": ShortThreads(); break;
        case "receive": Receive(); break;
        case "deep": Descend(8000); break;
        case "late-leak": LateLeak(); break;
        case "turnover": Turnover(); break;
        case "interrupts": Interrupts(); break;
        case "await": Await().Wait(); break;
        }
    }
}
