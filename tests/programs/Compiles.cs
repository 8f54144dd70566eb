// Compiling Outer runs Table's initialiser, which compiles Inner.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

static class Table
{
    public static readonly int Value = Inner();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Inner()
    {
        // Another thread compiles meanwhile, and that is no part of this one's compile.
        new Thread(Compiles.Elsewhere) { Name = "other" }.Start();
        Thread.Sleep(100);
        return 42;
    }
}

static class Compiles
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Outer() => Table.Value;

    public static void Elsewhere() => Console.Write("");

    public static void NeverCalled() { }

    static void Main() => Outer();
}
