// Does what each argument, and then each line of its input, says, and answers each with a line.
// Answers.java does the same, so one set of tests serves every runtime.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;

class Parcel { public long Weight, Width; }
class Kept { public long Value; }
class Planned : Exception { }

static class Answers
{
    const MethodImplOptions Apart = MethodImplOptions.NoInlining;
    static readonly List<Kept> hoard = new List<Kept>();
    static volatile object sink;
    static long state = 1;

    static void Leaf() { }

    static void Branch()
    {
        for (int i = 0; i < 10; i++)
            Leaf();
    }

    static void Call()
    {
        for (int i = 0; i < 1000; i++)
            Branch();
    }

    static void Nap() => Thread.Sleep(50);

    [MethodImpl(Apart)]
    static long Mix(long value, int rounds)
    {
        for (int i = 0; i < rounds; i++)
            value = value * 6364136223846793005L + (value >> 7);
        return value;
    }

    // The addition keeps the call from becoming a jump.
    [MethodImpl(Apart)] static long Most(long value) => Mix(value, 3000000) + 1;
    [MethodImpl(Apart)] static long Rest(long value) => Mix(value, 1000000) + 1;

    [MethodImpl(Apart)]
    static void Pack()
    {
        for (int i = 0; i < 1000000; i++)
            sink = new Parcel();
    }

    [MethodImpl(Apart)] static void Fail() => throw new Planned();

    static void Do(string what)
    {
        switch (what) {
        case "call":
            var other = new Thread(Call) { Name = "other" };
            other.Start();
            Call();
            other.Join();
            break;
        case "nap": Nap(); break;
        case "spin": state = Rest(Most(state)); break;
        case "pack": Pack(); break;
        case "collect": GC.Collect(); break;
        case "fail": try { Fail(); } catch (Planned) { } break;
        case "hoard": hoard.Add(new Kept()); break;
        default: throw new ArgumentException(what);
        }
    }

    static void Obey(string order)
    {
        string[] words = order.Split('=');
        for (int left = int.Parse(words[1]); left > 0; left--)
            Do(words[0]);
        Console.WriteLine("done");
    }

    static void Main(string[] orders)
    {
        foreach (string order in orders)
            Obey(order);
        for (string order; (order = Console.ReadLine()) != null;)
            Obey(order);
    }
}
