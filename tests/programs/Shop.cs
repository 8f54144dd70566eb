// Shop.exe [MODE]: a program in three assemblies, to be precompiled. With LIBRARY defined this is
// Stock.dll. It prints the same whether it runs JITted or precompiled.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Threading;

#if LIBRARY
public struct Price { public long Cents; }

public static class Stock
{
    [MethodImpl(MethodImplOptions.NoInlining)] public static T Same<T>(T value) => value;
    [MethodImpl(MethodImplOptions.NoInlining)] public static int Pair<A, B>(A a, B b) => 2;
    [MethodImpl(MethodImplOptions.NoInlining)] public static void Call(Action action) => action();
    public static Assembly Whose() => typeof(Stock).Assembly;
#if CHANGED
    public static int Edition(long unused = 0) => 2;
#else
    [MethodImpl(MethodImplOptions.NoInlining)] public static int Edition() => 1;
#endif
}
#else
struct Item { public int Number; public string Name; }

static class Shop
{
    // Defined in the opposite order to that of their first use.
    [MethodImpl(MethodImplOptions.NoInlining)] static void Third() { }
    [MethodImpl(MethodImplOptions.NoInlining)] static void Rare() => Console.WriteLine(Stock.Same(1.5f) > 1);
    [MethodImpl(MethodImplOptions.NoInlining)] static void Second<T>() { }
    [MethodImpl(MethodImplOptions.NoInlining)] static void First() { }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Fail(Item[] items, int depth)
    {
        try {
            return depth == 0 ? items[0].Name.Length : Fail(items, depth - 1) + 1;
        } finally {
            Console.Write("finally ");
        }
    }

    static void Exceptions()
    {
        try {
            Stock.Call(() => Fail(new Item[1], 2));
        } catch (NullReferenceException error) when (error.Message != "") {
            Console.WriteLine(string.Join("<", new StackTrace(error).GetFrames().Select(frame => frame.GetMethod().Name)));
        }
        try {
            new List<Item>().First();
        } catch (InvalidOperationException error) {
            Console.WriteLine(error.TargetSite.Name);
        }
    }

    // Other threads are stopped and scanned in the middle of precompiled code.
    static void Collections()
    {
        long total = 0;
        var threads = Enumerable.Range(0, 3).Select(_ => new Thread(() => {
            var items = new List<Item>();
            for (int i = 0; i < 40000; i++) {
                items.Add(new Item { Number = i, Name = i.ToString() });
                if (i % 10000 == 0)
                    GC.Collect();
            }
            Interlocked.Add(ref total, items.Count(item => int.Parse(item.Name) == item.Number));
        })).ToList();
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
        Console.WriteLine(total);
    }

    static int Main(string[] args)
    {
        First();
        Second<Item>();
        Third();
        Stock.Same(new Item());
        Stock.Same(new KeyValuePair<Price, Item>());
        Stock.Pair(1, "only corlib's types");
        Stock.Pair(new Item(), new int[0]);
        Console.WriteLine("edition " + Stock.Edition());
        Exceptions();
        Collections();
        switch (args.FirstOrDefault()) {
        case "rare":
            Rare();
            break;
        case "show":
            Console.WriteLine(string.Join("|", args.Skip(1)));
            Console.WriteLine(Environment.GetEnvironmentVariable("LD_LIBRARY_PATH") ?? "unset");
            Console.WriteLine(typeof(object).Assembly.Location);
            return 7;
        case "count":
            System.IO.File.AppendAllText(args[1], Console.ReadLine() + "\n");
            break;
        case "once":
            new System.IO.FileStream(args[1], System.IO.FileMode.CreateNew).Dispose();
            break;
        case "picky":
            return System.IO.File.ReadAllText("/proc/self/maps").Contains("jitwick_warm") ? 9 : 0;
        case "tell":
            (args[1] == "stdout" ? Console.Out : Console.Error).WriteLine(
                "loader: " + System.IO.File.ReadAllText("/proc/self/maps").Contains("jitwick_warm") +
                (args.Length > 2 ? " " + Guid.NewGuid() : ""));
            break;
        case "serve":
            Console.WriteLine("serving");
            Thread.Sleep(Timeout.Infinite);
            break;
        case "twice":
            foreach (var copy in new[] { Assembly.LoadFile(args[1]), Assembly.Load(System.IO.File.ReadAllBytes(args[1])) })
                Console.WriteLine(copy.GetType("Stock").GetMethod("Whose").Invoke(null, null) == (object)copy);
            break;
        case "lines":
            Console.WriteLine(new StackTrace(true).GetFrame(0).GetFileLineNumber());
            break;
        }
        return 0;
    }
}
#endif
