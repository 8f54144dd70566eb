// Makes known numbers of calls, in each of the ways that a profiler can lose them.
using System;
using System.Collections.Generic;
using System.Reflection.Emit;
using System.Runtime.InteropServices;
using System.Threading;

namespace Shop
{
    class Cart
    {
        int total;
        public int Total => total;
        public void Add(int amount, string label) { total += amount; }

        public class Line
        {
            public static void Touch() { }
        }
    }

    static class Box<T>
    {
        public static T Pass(T value) => value;
    }
}

namespace Shop.Billing
{
    static class Tax
    {
        public static int Apply(int amount) => amount + 1;
    }
}

static class Counts
{
    [DllImport("libc", SetLastError = true)]
    static extern int close(int descriptor);

    static int Fib(int n) => n < 2 ? n : Fib(n - 1) + Fib(n - 2);
    static int Descend(int depth) => depth == 1 ? 1 : 1 + Descend(depth - 1);
    static void OnThread() { }
    static void AfterCatch() { }
    static void InFinally() { }

    static void Throw(int depth)
    {
        if (depth == 1)
            throw new InvalidOperationException();
        try { Throw(depth - 1); } finally { InFinally(); }
    }

    static void Catch()
    {
        try { Throw(5); } catch (InvalidOperationException) { AfterCatch(); }
    }

    static void Shopping()
    {
        var cart = new Shop.Cart();
        for (int i = 0; i < 1000; i++)
            cart.Add(cart.Total & 1, "tea");
        for (int i = 0; i < 30; i++)
            Shop.Cart.Line.Touch();
        for (int i = 0; i < 40; i++)
            Shop.Billing.Tax.Apply(i);
        for (int i = 0; i < 10; i++) {
            Shop.Box<int>.Pass(i);
            Shop.Box<string>.Pass("");
            Shop.Box<Shop.Cart>.Pass(cart);
        }
    }

    static void Threads()
    {
        var threads = new List<Thread>();
        for (int t = 0; t < 8; t++) {
            int calls = 10000 * (t + 1);
            threads.Add(new Thread(() => { for (int i = 0; i < calls; i++) OnThread(); }) { Name = "worker " + t });
        }
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
    }

    // Each is collected before the next is made, so their addresses can repeat.
    static void DynamicMethods()
    {
        for (int n = 1; n <= 20; n++) {
            var method = new DynamicMethod("Dynamic" + n, null, null);
            method.GetILGenerator().Emit(OpCodes.Ret);
            var call = (Action)method.CreateDelegate(typeof(Action));
            for (int i = 0; i < n; i++)
                call();
            GC.Collect();
            GC.WaitForPendingFinalizers();
        }
    }

    static int Main()
    {
        Shopping();
        Fib(20);
        Descend(20000);
        for (int i = 0; i < 50; i++)
            Catch();
        Threads();
        DynamicMethods();
        for (int i = 0; i < 77; i++)
            new Version(1, i).Clone();
        for (int i = 0; i < 9; i++)
            close(-1);
        Console.WriteLine("errno " + Marshal.GetLastWin32Error());
        return 0;
    }
}
