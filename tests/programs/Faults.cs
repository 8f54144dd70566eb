// For .NET: null references in optimised code, multicore JIT, and contexts that are unloaded.
using System;
using System.Diagnostics;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;
using System.Threading;

interface IShape { int Area(); }

class Square : IShape
{
    public int Side;
    public object Tag;
    public int Area() => Side * Side;
}

public static class Faults
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining | MethodImplOptions.AggressiveOptimization;
    static object kept;

    // They fault in their first instruction, in the write barrier, and in a stub.
    [MethodImpl(Apart)] static int Load(Square square) => square.Side;
    [MethodImpl(Apart)] static int Store(Square square) { square.Tag = kept; return 1; }
    [MethodImpl(Apart)] static int Dispatch(Square square) => Call(square) + 1;
    [MethodImpl(Apart)] static int Call(IShape shape) => shape.Area() + 1;

    [MethodImpl(Apart)]
    static void Try(Func<Square, int> action)
    {
        action(new Square());
        try { action(null); } catch (NullReferenceException) { }
    }

    static void Fault()
    {
        Try(Load);
        Try(Store);
        Try(Dispatch);
    }

    [MethodImpl(Apart)]
    static void Spin(int ms)
    {
        for (var watch = Stopwatch.StartNew(); watch.ElapsedMilliseconds < ms;) { }
    }

    public static void Keep() => kept = new object();

    [MethodImpl(Apart)]
    static void Unload()
    {
        var context = new AssemblyLoadContext("guest", isCollectible: true);
        var guest = context.LoadFromAssemblyPath(typeof(Faults).Assembly.Location);
        guest.GetType("Faults").GetMethod("Keep").Invoke(null, null);
        context.Unload();
    }

    [MethodImpl(Apart)]
    static void Allocate()
    {
        for (int i = 0; i < 3000; i++)
            kept = new byte[1000];
    }

    [MethodImpl(MethodImplOptions.NoInlining)] static void Ahead() => kept = "ahead";
    [MethodImpl(MethodImplOptions.NoInlining)] static void Last() => kept = "last";

    static long CompilesElsewhere() => JitInfo.GetCompiledMethodCount() - JitInfo.GetCompiledMethodCount(true);

    static void Do(string mode)
    {
        switch (mode) {
        case "ten":
            for (int i = 0; i < 10; i++)
                Fault();
            break;
        case "many":
            for (var watch = Stopwatch.StartNew(); watch.ElapsedMilliseconds < 200;)
                Fault();
            Spin(100);
            break;
        case "multicore":
        case "multicore-again":
            ProfileOptimization.SetProfileRoot(".");
            long before = CompilesElsewhere();
            ProfileOptimization.StartProfile("own.profile");
            // Without tiers, other threads compile nothing but the profile's two methods.
            while (mode == "multicore-again" && CompilesElsewhere() < before + 2)
                Thread.Yield();
            Ahead();
            Last();
            break;
        case "allocate":
            Allocate();
            break;
        case "unload":
            Unload();
            break;
        case "churn":
            new Thread(() => { for (; ; GC.Collect()) Unload(); }) { IsBackground = true }.Start();
            break;
        case "obey":
            Console.WriteLine(Environment.ProcessId);
            for (string line; (line = Console.ReadLine()) != null; Console.WriteLine("done"))
                Do(line);
            break;
        }
    }

    static void Main(string[] modes) => Array.ForEach(modes, Do);
}
