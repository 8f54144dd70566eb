// Ways to wait and ways to work, for .NET. Two collections of generation 2 mark the part to look at.
using System;
using System.Collections.Concurrent;
using System.Diagnostics;
using System.IO;
using System.IO.Compression;
using System.IO.Pipes;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using System.Threading.Tasks;

// Each public method waits for ever, on a thread of its own.
static class Idle
{
    [DllImport("libc", EntryPoint = "usleep")] static extern int Doze(int microseconds);
    [DllImport("libc")] static extern int pipe(int[] ends);
    [DllImport("libc", SetLastError = true)] static extern long read(int file, byte[] bytes, long count);
    [DllImport("libc")] static extern long write(int file, byte[] bytes, long count);

    internal static readonly object Held = new object();
    static readonly ConcurrentBag<object> kept = new ConcurrentBag<object>();

    static T Keep<T>(T value)
    {
        kept.Add(value);
        return value;
    }

    static Socket Listener()
    {
        var socket = Keep(new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp));
        socket.Bind(new IPEndPoint(IPAddress.Loopback, 0));
        socket.Listen();
        return socket;
    }

    static Socket Client()
    {
        var socket = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
        socket.Connect(Listener().LocalEndPoint);
        return socket;
    }

    static Process Child() => Keep(Process.Start(
        new ProcessStartInfo("cat") { RedirectStandardInput = true, RedirectStandardOutput = true }));

    static int[] Pipe()
    {
        var ends = new int[2];
        pipe(ends);
        return ends;
    }

    public static void Sleep() => Thread.Sleep(Timeout.Infinite);
    public static void Naps() { for (;;) Thread.Sleep(2); }
    public static void Lock() { lock (Held) Keep(1); }
    public static void Turns() { for (;;) lock (kept) Thread.Sleep(20); }
    public static void OtherTurns() { for (;;) lock (kept) Thread.Sleep(20); }
    public static void Pulse() { var gate = new object(); lock (gate) Monitor.Wait(gate); }
    public static void Event() => new ManualResetEvent(false).WaitOne();
    public static void Semaphore() => new SemaphoreSlim(0).Wait();
    public static void Join() => Thread.CurrentThread.Join();
    public static void Result() => Task.Delay(Timeout.Infinite).Wait();
    public static void SpinUntil() => SpinWait.SpinUntil(() => false);
    public static void ReadLine() => Console.ReadLine();
    public static void Accept() => Listener().Accept();
    public static void Receive() => Client().Receive(new byte[1]);
    public static void Send() => Client().Send(new byte[1 << 25]);
    public static void Exit() => Child().WaitForExit();
    public static void Output() => Child().StandardOutput.ReadLine();
    public static void Piped() => new AnonymousPipeServerStream(PipeDirection.In).ReadByte();
    public static void OwnSleeps() { for (;;) Doze(3000); }
    public static void OwnRead() { for (;;) read(Pipe()[0], new byte[1], 1); }
    public static void OwnWrite() { for (int end = Pipe()[1];;) write(end, new byte[4096], 4096); }
}

static class Busy
{
    [DllImport("libc")] static extern IntPtr memchr(byte[] bytes, int wanted, long count);

    internal static readonly byte[] Text = new byte[1 << 22];

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Compress()
    {
        using var stream = new GZipStream(Stream.Null, CompressionLevel.Optimal);
        stream.Write(Text, 0, 100000);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Search() => memchr(Text, '!', Text.Length);

    // The lock is always free, so none of this is waiting.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Price()
    {
        for (int i = 0; i < 50000; i++)
        {
            lock (Text)
                Text[0] = (byte)('a' + (Text[0] * 31 + i & 7));
        }
    }

    // Before .NET 9, a shorter spin has no place where it can be sampled.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Spin()
    {
        for (int i = 0; i < 2; i++)
            Thread.SpinWait(110000);
    }
}

static class Waits
{
    static void StayIdle()
    {
        Monitor.Enter(Idle.Held);
        using var timer = new Timer(_ => { }, null, 0, 50);
        foreach (var method in typeof(Idle).GetMethods(BindingFlags.Public | BindingFlags.Static))
        {
            new Thread(method.CreateDelegate<ThreadStart>()) { IsBackground = true }.Start();
            Console.WriteLine(method.Name);
        }
        // The threads have reached their waits once nothing more is compiled or loaded.
        for (long before = -1, now; (now = Progress()) != before; before = now)
            Thread.Sleep(400);
        GC.Collect();
        Thread.Sleep(1200);
        GC.Collect();
    }

    static long Progress() =>
        System.Runtime.JitInfo.GetCompiledMethodCount() / 8 + AppDomain.CurrentDomain.GetAssemblies().Length;

    // Prints the milliseconds that each kind of work took.
    static void Work()
    {
        var random = new Random(1);
        for (int i = 0; i < Busy.Text.Length; i++)
            Busy.Text[i] = (byte)('a' + random.Next(12));
        var jobs = new (Action run, int ms)[] { (Busy.Compress, 55), (Busy.Search, 15), (Busy.Price, 15), (Busy.Spin, 15) };
        var clocks = jobs.Select(_ => new Stopwatch()).ToArray();
        for (int round = 1; round <= 25; round++)
        {
            for (int i = 0; i < jobs.Length; i++)
            {
                for (clocks[i].Start(); clocks[i].ElapsedMilliseconds < round * jobs[i].ms;)
                    jobs[i].run();
                clocks[i].Stop();
            }
        }
        for (int i = 0; i < jobs.Length; i++)
            Console.WriteLine($"{jobs[i].run.Method.Name} {clocks[i].ElapsedMilliseconds}");
    }

    static void Main(string[] modes)
    {
        if (modes.Length > 0 && modes[0] == "idle")
            StayIdle();
        else if (modes.Length > 0)
            Work();
    }
}
