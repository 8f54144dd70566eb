// Known MODE...: work with known answers, for .NET. It runs on Mono too, to compare the two.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Shop
{
    class Entry { public byte[] Payload = new byte[200]; }
    class Shelf { public List<Entry> Entries = new List<Entry>(); }
    class Steady { }
    class Small { public long Value; }            // 24 bytes
    class Wide { public long A, B, C, D, E, F; }  // 64 bytes
    class PlannedException : Exception { }

    class Left { public class Node { public long A; } public class Refusal : Exception { } }
    class Right { public class Node { public long A, B, C; } }

    static class Twins
    {
        static readonly List<Left.Node> lefts = new List<Left.Node>();
        static readonly List<Right.Node> kept = new List<Right.Node>();  // as in Known

        [MethodImpl(MethodImplOptions.NoInlining)]
        static void Take<T>(T value, Right.Node right, Left.Node[] left) { }

        [MethodImpl(MethodImplOptions.NoInlining)] static int Index(int[] none) => none[0];
        [MethodImpl(MethodImplOptions.NoInlining)] static Left Cast(object other) => (Left)other;

        public static void Run(int count)
        {
            Take(Cart.Kind.Plain, null, null);
            for (int i = 0; i < count; i++) {
                lefts.Add(new Left.Node());
                kept.Add(new Right.Node());
            }
            try { throw new Left.Refusal(); } catch (Left.Refusal) { }
            try { Index(new int[0]); } catch (IndexOutOfRangeException) { }
            try { Cast(""); } catch (InvalidCastException) { }
        }
    }

    class Cart
    {
        public enum Kind { Plain }

        public class Line<T>
        {
            [MethodImpl(MethodImplOptions.NoInlining)] public void Put(T item, List<T> others) { }
        }

        [MethodImpl(MethodImplOptions.NoInlining)] public void Add(int count, string name) { }
        [MethodImpl(MethodImplOptions.NoInlining)] public static void Größe(Kind kind, Line<int> line) { }
        [MethodImpl(MethodImplOptions.NoInlining)] public static void Pair<T, U>(T first, U[] rest) { }
        public static void NeverCalled() { }

        [MethodImpl(MethodImplOptions.NoInlining)]
        public static unsafe void All(Dictionary<string, List<int[]>> a, int[,] b, ref long c, byte* d,
            IntPtr e, UIntPtr f, char g, float h, double i, short j, ushort k, sbyte l, uint m, ulong n,
            decimal o, int? p, bool q, object r) { }
    }
}

static class Known
{
    [DllImport("libc")] static extern int poll(IntPtr descriptors, int count, int timeout);

    static readonly Shop.Shelf shelf = new Shop.Shelf();
    static readonly Shop.Steady[] steady = new Shop.Steady[5000];
    static object kept;
    static long sink;

    static unsafe void Spell()
    {
        long number = 0;
        new Shop.Cart().Add(1, "");
        new Shop.Cart.Line<int>().Put(1, null);
        Shop.Cart.Größe(Shop.Cart.Kind.Plain, null);
        Shop.Cart.Pair(1, new long[1]);
        Shop.Cart.All(null, null, ref number, null, IntPtr.Zero, UIntPtr.Zero, 'a', 0, 0, 0, 0, 0, 0, 0, 0,
            null, false, null);
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Burn(int turns)
    {
        long x = 1;
        for (int i = 0; i < turns; i++)
            x = x * 6364136223846793005 + i;
        return x;
    }

    [MethodImpl(MethodImplOptions.NoInlining)] static void Sixty(int unit) => sink = Burn(6 * unit);
    [MethodImpl(MethodImplOptions.NoInlining)] static void Thirty(int unit) => sink = Burn(3 * unit);
    [MethodImpl(MethodImplOptions.NoInlining)] static void Ten(int unit) => sink = Burn(unit);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Idle()
    {
        for (;;)
            poll(IntPtr.Zero, 0, 50);
    }

    static void Split(int milliseconds)
    {
        var random = new Random(1);
        for (var watch = Stopwatch.StartNew(); watch.ElapsedMilliseconds < milliseconds;) {
            int unit = random.Next(100000, 300000);
            Sixty(unit);
            Thirty(unit);
            Ten(unit);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void MakeSmall(int count) { for (int i = 0; i < count; i++) kept = new Shop.Small(); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void MakeWide(int count) { for (int i = 0; i < count; i++) kept = new Shop.Wide(); }

    [MethodImpl(MethodImplOptions.NoInlining)] static void Fail() { throw new Shop.PlannedException(); }

    static void Throw(int count)
    {
        for (int i = 0; i < count; i++)
            try { Fail(); } catch (Shop.PlannedException) { }
    }

    static void Leak()
    {
        for (int i = 0; i < 1000; i++)
            shelf.Entries.Add(new Shop.Entry());
        for (int i = 0; i < steady.Length; i++)
            steady[i] = new Shop.Steady();
    }

    // A large heap, and then large arrays, make the collector work in the background.
    static void Churn()
    {
        var lists = new List<object>();
        for (int i = 0; i < 1000000; i++)
            lists.Add(new Shop.Small());
        for (int i = 0; i < 300; i++)
            kept = new byte[1000000];
        GC.KeepAlive(lists);
    }

    static void RunChild(string mode)
    {
        string host = Process.GetCurrentProcess().MainModule.FileName;
        Process.Start(host, typeof(Known).Assembly.Location + " " + mode).WaitForExit();
    }

    static void Do(string mode)
    {
        string[] parts = mode.Split('=');
        int amount = parts.Length > 1 && char.IsDigit(parts[1][0]) ? int.Parse(parts[1]) : 0;
        switch (parts[0]) {
        case "spell": Spell(); break;
        case "split": Split(amount); break;
        case "alloc": MakeSmall(3 * amount); MakeWide(amount); break;
        case "throw": Throw(amount); break;
        case "leak": Leak(); break;
        case "twins": Shop.Twins.Run(amount); break;
        case "churn": Churn(); break;
        case "collect": GC.Collect(amount); break;
        case "collected":
            for (int before = GC.CollectionCount(2); GC.CollectionCount(2) < before + 2;)
                Thread.Sleep(10);
            break;
        case "sleep": Thread.Sleep(amount); break;
        case "child": RunChild(parts[1]); break;
        case "exit": Environment.Exit(amount); break;
        case "crash": Fail(); break;
        case "collections":
            Console.WriteLine(GC.CollectionCount(0) + " " + GC.CollectionCount(1) + " " + GC.CollectionCount(2));
            break;
        case "idle":
            for (int i = 0; i < amount; i++)
                new Thread(Idle) { IsBackground = true }.Start();
            break;
        case "obey":
            // Each line of input is a mode, and is answered once it is done.
            Console.WriteLine(Process.GetCurrentProcess().Id);
            for (string line; (line = Console.ReadLine()) != null; Console.WriteLine("done"))
                Do(line);
            break;
        default: throw new ArgumentException(mode);
        }
    }

    static void Main(string[] modes)
    {
        foreach (string mode in modes)
            Do(mode);
    }
}
