// Fixed work, shared among threads: Racers alone|tasks|await|queue|parallel SIZE RARE. Rare is
// called RARE times, and Common 200 times SIZE.
using System;
using System.Collections.Concurrent;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;

static class Racers
{
    static int Common(int x) { return x * 3; }
    static int Rare(int x) { return x + 1; }

    static int Work(int size)
    {
        int sum = 0;
        for (int i = 0; i < size; i++)
            sum += Common(i);
        return sum;
    }

    static void Tasks(int size)
    {
        Task.WaitAll(Enumerable.Range(0, 200).Select(k => Task.Run(() => Work(size))).ToArray());
    }

    static async Task Await(int size)
    {
        for (int i = 0; i < 10; i++) {
            await Task.Yield();
            try {
                await Task.Run(() => {
                    if (Work(size / 10) % 2 == 0 && i == 5)
                        throw new InvalidOperationException();
                });
            } catch (InvalidOperationException) {
            }
        }
    }

    static void Queue(int size)
    {
        var queue = new BlockingCollection<int>(4);
        var sums = new ConcurrentDictionary<int, int>();
        var takers = Enumerable.Range(0, 4).Select(k => new Thread(() => {
            foreach (int item in queue.GetConsumingEnumerable())
                sums[item] = Work(size / 10);
        })).ToList();
        takers.ForEach(taker => taker.Start());
        for (int i = 0; i < 2000; i++)
            queue.Add(i);
        queue.CompleteAdding();
        takers.ForEach(taker => taker.Join());
    }

    static void Main(string[] args)
    {
        int size = int.Parse(args[1]);
        if (args[0] == "alone")
            Work(200 * size);
        else if (args[0] == "tasks")
            Tasks(size);
        else if (args[0] == "await")
            Task.WaitAll(Enumerable.Range(0, 200).Select(k => Await(size)).ToArray());
        else if (args[0] == "queue")
            Queue(size);
        else {
            Parallel.For(0, 200, k => Work(size / 2));
            Enumerable.Range(0, 200).AsParallel().Select(k => (long)Work(size / 2)).Sum();
        }
        for (int i = int.Parse(args[2]); i > 0; i--)
            Rare(i);
    }
}
