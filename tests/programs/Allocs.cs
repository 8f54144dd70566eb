// Allocs.exe SCALE: allocates and throws known amounts, in known places.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;

class Small { public long Value; }                // 24 bytes
class Wide { public long A, B, C, D, E, F; }      // 64 bytes
struct Point { public int X, Y, Z; }              // 32 bytes boxed
class Finalised { ~Finalised() { } }              // 16 bytes
class PlannedException : Exception { }

static class Allocs
{
    static object kept;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void MakeSmall(int count) { for (int i = 0; i < count; i++) kept = new Small(); }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void MakeBoth(int count) { for (int i = 0; i < count; i++) { kept = new Small(); kept = new Wide(); } }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void MakeOthers()
    {
        for (int i = 0; i < 100; i++) {
            kept = new Point();
            kept = new Finalised();
            kept = new Small[10];          // 112 bytes
            kept = new Point[100000];      // 1,200,032 bytes
            kept = new List<Wide>(3);      // and a Wide[3] of 56 bytes, in precompiled code
            kept = new string('x', 1001);  // 2,024 bytes
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)] static void Fail() { throw new PlannedException(); }
    [MethodImpl(MethodImplOptions.NoInlining)] static long Dereference(Small small) => small.Value;

    static void Main(string[] args)
    {
        int scale = int.Parse(args[0]);
        var other = new Thread(() => MakeSmall(3 * scale)) { Name = "other" };
        other.Start();
        MakeBoth(scale);
        other.Join();
        MakeOthers();
        for (int i = 0; i < 7; i++)
            try { Fail(); } catch (PlannedException) { }
        for (int i = 0; i < 3; i++)
            try { Dereference(null); } catch (NullReferenceException) { }
        kept = null;
        GC.Collect();
        Console.WriteLine(GC.CollectionCount(0) + " " + GC.CollectionCount(1));
    }
}
