// Obeys each line of its input. `hold` keeps 100 objects of each Held type alive in a different way.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class HeldByMap { }
class HeldByBase { }
class HeldByStructField { }
class HeldByStaticStruct { }
class HeldByBox { }
class HeldByGrid { }
class HeldByLargeArray { }
class HeldByProperty { }
class HeldByThreadStatic { }
class HeldByOtherThread { }
class HeldByThreadStruct { }
class HeldByGenericOfValue { }
class HeldByGenericOfReference { }
class HeldByGenericStruct { }
class HeldByGenericPerThread { }
class HeldByHandle { }
class HeldByStack { }
class HeldByWeakTable { }
class HeldByRing { }
class HeldWeakly { }

struct Pair { public int Number; public object First; public object Second; }
class Base { protected object inherited; public void Keep(object o) => inherited = o; }
class Derived : Base { public long Before; public Pair Pair; public object After; }
class Ring { public Ring Next; public object Payload; }
static class Cache<T>
{
    public static int Hits;
    public static object Kept;
    public static T Value;
    [ThreadStatic] public static object Spare, PerThread;
}

static class Holders
{
    const int Count = 100;
    static Dictionary<int, object> map;
    static Derived derived;
    static Pair pair;
    static object box;
    static Pair[,] grid;
    static object[] large;
    static object Property { get; set; }
    [ThreadStatic] static object perThread;
    [ThreadStatic] static Pair pairPerThread;
    static ConditionalWeakTable<object, object> table;
    static WeakReference weak;
    static DayOfWeek day = DayOfWeek.Friday;

    static object[] Many<T>() where T : new()
    {
        var all = new object[Count];
        for (int i = 0; i < Count; i++)
            all[i] = new T();
        return all;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void HoldOnThread() => perThread = Many<HeldByOtherThread>();

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Hold()
    {
        map = new Dictionary<int, object>();
        for (int i = 0; i < Count; i++)
            map[i] = new HeldByMap();
        derived = new Derived { Pair = new Pair { Second = Many<HeldByStructField>() } };
        derived.Keep(Many<HeldByBase>());
        pair.First = Many<HeldByStaticStruct>();
        box = new Pair { Second = Many<HeldByBox>() };
        grid = new Pair[3, 4];
        grid[2, 1].Second = Many<HeldByGrid>();
        large = new object[50000];
        Many<HeldByLargeArray>().CopyTo(large, large.Length - Count);
        Property = Many<HeldByProperty>();
        perThread = Many<HeldByThreadStatic>();
        pairPerThread.First = Many<HeldByThreadStruct>();
        var isHeld = new SemaphoreSlim(0);
        new Thread(() => { HoldOnThread(); isHeld.Release(); Thread.Sleep(-1); }) { IsBackground = true }.Start();
        isHeld.Wait();
        Cache<string>.PerThread = Many<HeldByGenericPerThread>();
        Cache<int>.Hits++;
        Cache<int>.Kept = Many<HeldByGenericOfValue>();
        Cache<object[]>.Value = Many<HeldByGenericOfReference>();
        Cache<Pair>.Value.Second = Many<HeldByGenericStruct>();
        GCHandle.Alloc(Many<HeldByHandle>());
        table = new ConditionalWeakTable<object, object>();
        table.Add(derived, Many<HeldByWeakTable>());
        weak = new WeakReference(Many<HeldWeakly>());
        // The payload comes first in the heap, and only a cycle leads to it.
        object payload = Many<HeldByRing>();
        var ring = new Ring { Payload = payload, Next = new Ring() };
        ring.Next.Next = ring;
        GCHandle.Alloc(ring);
    }

    static bool CollectsInBackground()
    {
        long before = GC.GetGCMemoryInfo(GCKind.Background).Index;
        for (int tries = 0; tries < 500 && GC.GetGCMemoryInfo(GCKind.Background).Index == before; tries++) {
            GC.Collect(2, GCCollectionMode.Forced, blocking: false);
            Thread.Sleep(20);
        }
        return GC.GetGCMemoryInfo(GCKind.Background).Index != before;
    }

    // Starts background collections without end, with enough objects to keep each busy.
    static void Churn()
    {
        for (var kept = new object[200000]; ; GC.Collect(2, GCCollectionMode.Forced, blocking: false)) {
            for (int i = 0; i < kept.Length; i++)
                kept[i] = new byte[i % 64];
        }
    }

    // Every kind of allocation, on a thread of its own. Returns the runtime's count of its bytes.
    static long Allocate()
    {
        long bytes = 0;
        var thread = new Thread(() => {
            for (int i = 0; i < 1000; i++) {
                Property = new string('x', i);
                Property = new byte[i];
                Property = new Pair[i % 5, 2];
                Property = i;
                Property = new List<Pair> { default };
            }
            bytes = GC.GetAllocatedBytesForCurrentThread();
            // The end of a thread allocates too, and so may a sleep.
            for (;;) { }
        }) { Name = "allocator", IsBackground = true };
        thread.Start();
        while (Volatile.Read(ref bytes) == 0)
            Thread.Yield();
        return bytes;
    }

    static void Main()
    {
        object onStack = null;
        Console.WriteLine(day);
        for (string order; (order = Console.ReadLine()) != null;) {
            object answer = "done";
            switch (order) {
            case "hold": Hold(); onStack = Many<HeldByStack>(); break;
            case "churn": new Thread(Churn) { IsBackground = true }.Start(); break;
            case "background": answer = CollectsInBackground(); break;
            case "allocate": answer = Allocate(); break;
            }
            Console.WriteLine(answer);
        }
        // A last snapshot may come at any time, so this frame must stay.
        Environment.Exit(0);
        GC.KeepAlive(onStack);
    }
}
