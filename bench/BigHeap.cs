// BigHeap.exe OBJECTS [old]: builds a heap of that many objects, half of them in one linked list, and
// writes to `pause` how long one collection takes, in ticks. An array holds the list's values too.
using System;
using System.Diagnostics;

class Item { public Item Next; public Value Value; }
class Value { public Value Other; }

static class BigHeap
{
    static Item head;
    static Value[] values;

    static void Main(string[] args)
    {
        var random = new Random(1);
        values = new Value[int.Parse(args[0]) / 2];
        for (int i = 0; i < values.Length; i++) {
            values[i] = new Value { Other = i % 8 == 1 ? values[random.Next(i)] : null };
            head = new Item { Next = head, Value = values[i] };
        }
        // A program's heap is mostly old by the time that anyone looks at it.
        if (args.Length > 1)
            GC.Collect();
        var watch = Stopwatch.StartNew();
        GC.Collect();
        System.IO.File.WriteAllText("pause", watch.Elapsed.Ticks.ToString());
        // Or Mono's last collection would be of the same heap.
        head = null;
        values = null;
    }
}
