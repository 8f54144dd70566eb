// Leaks at each of six collections, from each kind of root, beside things that only look like leaks.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

namespace Shop
{
    class Entry { public byte[] Payload = new byte[200]; }
    static class Cache { public static int hits; public static object other = ""; public static List<Entry> entries = new List<Entry>(); }
}

class Steady { }
class Garbage { }
class Flicker { }
class Once { public long A, B; }
class Pinned { }
class OnStack { public OnStack Next; }
class Session { }
class Listener { public void Handle() { } }
struct Pair { public int Key; public Session Value; }
class Holder { public Dictionary<int, Pair> Sessions { get; } = new Dictionary<int, Pair>(); }

static class Leak
{
    static readonly Steady[] steady = new Steady[5000];
    static readonly List<Once> once = new List<Once>();
    static readonly Holder holder = new Holder();
    static readonly Shop.Entry nearest = new Shop.Entry();
    static event Action Changed;
    static object garbage, flicker;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Work(int round)
    {
        for (int i = 0; i < 1000; i++)
            Shop.Cache.entries.Add(new Shop.Entry());
        for (int i = 0; i < steady.Length; i++)
            steady[i] = new Steady();
        for (int i = 0; i < 700; i++)
            garbage = new Garbage();
        garbage = null;
        flicker = round % 2 == 1 ? new Flicker() : null;
        for (int i = 0; round == 3 && i < 50000; i++)
            once.Add(new Once());
        for (int i = 0; i < 10; i++) {
            GCHandle.Alloc(new Pinned());
            holder.Sessions[10 * round + i] = new Pair { Value = new Session() };
            Changed += new Listener().Handle;
        }
    }

    static void Main()
    {
        OnStack list = null;
        for (int round = 0; round < 6; round++) {
            // On a thread that ends, so that no stale word of a stack keeps anything alive.
            var thread = new Thread(() => Work(round));
            thread.Start();
            thread.Join();
            for (int i = 0; i < 20; i++)
                list = new OnStack { Next = list };
            GC.Collect();
        }
        GC.KeepAlive(list);
        GC.KeepAlive(nearest);
    }
}
