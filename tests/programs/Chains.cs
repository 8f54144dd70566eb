// Call chains whose every frame is known, through each kind of code that .NET runs. Each case works
// for a time, in methods that only it calls. `split` prints the CPU time of several kinds of work.
using System;
using System.Collections.Generic;
using System.IO;
using System.IO.Compression;
using System.Linq;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

interface IShape { long Area(long x); }
class Square : IShape { public long Area(long x) => x + 1; }
class Circle : IShape { public long Area(long x) => x + 2; }
class Wedge : IShape { public long Area(long x) => x + 3; }

public static unsafe class Chains
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    // Optimised at once, so the shape of a frame does not depend on when the tiers change.
    const MethodImplOptions Tight = Apart | MethodImplOptions.AggressiveOptimization;

    [DllImport("libc")] static extern int clock_gettime(int clock, long* time);
    [DllImport("libc")] static extern void qsort(int* items, nint count, nint size, delegate* unmanaged<int*, int*, int> compare);
    [DllImport("libc")] static extern void* memchr(void* bytes, int value, nint size);

    static long sink;
    static long until;

    static long CpuMicros()
    {
        long* time = stackalloc long[2];
        clock_gettime(3, time);
        return time[0] * 1000000 + time[1] / 1000;
    }

    [MethodImpl(Apart)] static bool GoesOn() => CpuMicros() < until;

    [MethodImpl(Tight)]
    public static long Spin(long x)
    {
        for (int i = 0; i < 200000; i++) x = x * 31 + (x >> 3);
        return x;
    }

    // These have no frame pointer, and are so short that most samples fall in a prolog or an epilog.
    [MethodImpl(Tight)] static long Leaf(long x) => x * 3;
    [MethodImpl(Tight)] static long Inner(long x) => Leaf(x) + x;
    [MethodImpl(Tight)] static long Outer(long x, long y) => Inner(x) + Inner(y) + x + y;
    [MethodImpl(Tight)]
    static void Frameless()
    {
        while (GoesOn()) for (long i = 0; i < 100000; i++) sink += Outer(i, sink);
    }

    [MethodImpl(Tight)] static long Landing(long x) => x + 1;
    [MethodImpl(Tight)] static long Jumper(long x, long y) { sink += y; return Landing(x + y); }
    [MethodImpl(Tight)]
    static void Tail()
    {
        while (GoesOn()) for (long i = 0; i < 100000; i++) sink += Jumper(i, 2);
    }

    [MethodImpl(Tight)]
    static void Stubs()
    {
        IShape[] shapes = { new Square(), new Circle(), new Wedge() };
        while (GoesOn()) for (long i = 0; i < 100000; i++) sink = shapes[i % 3].Area(sink);
    }

    // It is called once, so it is replaced while it runs, and then calls and catches.
    [MethodImpl(Apart)]
    static void Replaced()
    {
        for (long i = 0; i % 100000 != 0 || GoesOn(); i++) {
            if (i % 100000 == 99999) try { Thrower(); } catch (InvalidOperationException) { sink += Spin(i); }
            sink += Leaf(i);
        }
    }

    [MethodImpl(Apart)] static void Thrower() => throw new InvalidOperationException();

    [MethodImpl(Apart)]
    static void Handlers()
    {
        try { Thrower(); } catch (InvalidOperationException) { Twice(); } finally { Twice(); }
        if (GoesOn()) Handlers2();
    }

    [MethodImpl(Apart)] static void Handlers2() { while (GoesOn()) try { try { Thrower(); } finally { Twice(); } } catch (Exception) { } }
    [MethodImpl(Tight)] static void Twice() { sink += Spin(1); sink += Spin(2); }

    [MethodImpl(Tight)]
    static void Grown()
    {
        for (int size = 16; GoesOn(); size = size % 9000 + 1000) sink += Grow(size);
    }

    [MethodImpl(Tight)]
    static long Grow(int size)
    {
        byte* room = stackalloc byte[size];
        return Spin(room[size - 1]) + room[0];
    }

    [UnmanagedCallersOnly] static int Compare(int* a, int* b) { sink += Leaf(*a); return *a - *b; }

    [MethodImpl(Apart)]
    static void Native()
    {
        fixed (int* items = new int[20000])
            while (GoesOn()) {
                for (int i = 0; i < 20000; i++) items[i] = i * 7919 % 20011;
                qsort(items, 20000, 4, &Compare);
            }
    }

    // Back from the framework's code, which is precompiled, and from a `finally` in it.
    sealed class Slow : IEnumerable<int>, IEnumerator<int>
    {
        public IEnumerator<int> GetEnumerator() => this;
        System.Collections.IEnumerator System.Collections.IEnumerable.GetEnumerator() => this;
        public int Current => 0;
        object System.Collections.IEnumerator.Current => null;
        public bool MoveNext() => throw new InvalidOperationException();
        public void Reset() { }
        [MethodImpl(Apart)] public void Dispose() { while (GoesOn()) sink += Spin(3); }
    }

    [MethodImpl(Apart)] static void Precompiled() { try { new Slow().Sum(); } catch (InvalidOperationException) { } }

    // Each method is collected, and its memory goes to the next.
    [MethodImpl(Apart)]
    static void Dynamic()
    {
        for (int i = 0; GoesOn(); i++) {
            (i % 2 == 0 ? (Action)CallEven : CallOdd)();
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }

    [MethodImpl(Apart)] static void CallEven() => sink += Make("Even", 1)(1);
    [MethodImpl(Apart)] static void CallOdd() => sink += Make("Odd", 9)(1);

    static Func<long, long> Make(string name, int locals)
    {
        var method = new DynamicMethod(name, typeof(long), new[] { typeof(long) }, typeof(Chains));
        var il = method.GetILGenerator();
        for (int i = 0; i < 20; i++) {
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Call, typeof(Chains).GetMethod("Spin"));
            if (i >= locals) il.Emit(OpCodes.Add);
        }
        for (int i = 1; i < locals; i++) il.Emit(OpCodes.Xor);
        il.Emit(OpCodes.Ret);
        return method.CreateDelegate<Func<long, long>>();
    }

    [MethodImpl(Tight)] static long Down(int depth) => depth == 0 ? Spin(1) : Down(depth - 1) * 3 + depth;
    [MethodImpl(Apart)] static void Deep() { while (GoesOn()) sink += Down(300); }

    [MethodImpl(Apart)] static int Missing(string text) => text.Length;
    [MethodImpl(Apart)] static void Fault() { try { sink += Missing(null); } catch (NullReferenceException) { } }

    static readonly byte[] bytes = Enumerable.Range(0, 1 << 17).Select(i => (byte)(i * i % 251)).ToArray();

    static long Step(long x) => x * 31 + (x >> 3);
    [MethodImpl(Tight)] static void InLoop() { for (int i = 0; i < 4; i++) sink += Spin(i); }
    [MethodImpl(Tight)] static void Inlined() { long x = sink; for (int i = 0; i < 600000; i++) x = Step(x); sink = x; }
    [MethodImpl(Tight)] static void TinyCalls() { for (long i = 0; i < 100000; i++) sink += Outer(i, sink); }
    [MethodImpl(Tight)] static void Search() { fixed (byte* at = bytes) for (int i = 0; i < 300; i++) sink += (long)memchr(at, 255, bytes.Length); }
    [MethodImpl(Tight)] static void Allocate() { for (int i = 0; i < 40000; i++) GC.KeepAlive(new byte[40]); }
    [MethodImpl(Tight)]
    static void Deflate()
    {
        using var stream = new DeflateStream(Stream.Null, CompressionLevel.Optimal);
        stream.Write(bytes);
    }

    [MethodImpl(Apart)]
    static void Split()
    {
        Action[] parts = { InLoop, Inlined, TinyCalls, Search, Allocate, Deflate };
        var micros = new long[parts.Length];
        for (var random = new Random(1); GoesOn();) {
            int part = random.Next(parts.Length);
            long start = CpuMicros();
            parts[part]();
            micros[part] += CpuMicros() - start;
        }
        for (int i = 0; i < parts.Length; i++) Console.WriteLine($"{parts[i].Method.Name} {micros[i]}");
    }

    [MethodImpl(Apart)]
    static void Named()
    {
        var early = new Thread(Work) { Name = "named before its start, at length: Größe" };
        var late = new Thread(() => { Thread.CurrentThread.Name = "named by itself"; Work(); });
        foreach (var thread in new[] { early, late }) { thread.Start(); thread.Join(); }
    }

    static void Work() { for (long end = CpuMicros() + 30000; CpuMicros() < end;) sink += Spin(1); }

    // Each argument is a case and its milliseconds of CPU time, as in Tail=100.
    static void Main(string[] arguments)
    {
        var cases = new Action[] { Frameless, Tail, Stubs, Replaced, Handlers, Grown, Native, Precompiled, Dynamic, Deep, Fault, Split, Named };
        foreach (string[] words in arguments.Select(argument => argument.Split('='))) {
            Action run = cases.Single(known => known.Method.Name == words[0]);
            until = CpuMicros() + 1000 * long.Parse(words[1]);
            run();
        }
    }
}
