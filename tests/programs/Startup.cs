// Startup.exe [throw|wait]: uses methods of each kind that an AOT profile must get right.
using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.CompilerServices;

namespace App
{
    struct Money { }

    class Outer
    {
        public class Middle
        {
            public class Inner
            {
                [MethodImpl(MethodImplOptions.NoInlining)] public static void Deep(Dictionary<int, string> a, int[,] b) { }
            }
        }
    }

    static class Startup
    {
        [MethodImpl(MethodImplOptions.NoInlining)] static void Generic<T>() { }
        [MethodImpl(MethodImplOptions.NoInlining)] static void First() { }
        [MethodImpl(MethodImplOptions.NoInlining)] static void Started() { }
        [MethodImpl(MethodImplOptions.NoInlining)] static void Later() { }

        static void Mistyped(string text) { }
        static void Throws(ref byte data, int length, string arg) => throw new IOException();

        static void Receive(int overload) { }

        static unsafe void Receive(ref byte data, int length, string arg)
        {
            fixed (byte* bytes = &data)
                File.WriteAllBytes(arg ?? "null", new ReadOnlySpan<byte>(bytes, length).ToArray());
        }

        static int Main(string[] args)
        {
            First();
            Outer.Middle.Inner.Deep(null, null);
            Generic<Money>();
            Generic<KeyValuePair<int, int[]>>();
            new List<Money>().Add(new Money());
            Started();
            if (args.Length > 0 && args[0] == "wait") {
                Console.WriteLine("ready");
                Console.ReadLine();
            }
            Later();
            if (args.Length > 0 && args[0] == "throw")
                throw new InvalidOperationException();
            return 4;
        }
    }

    class Box<T> { void Open() { } }
}
