// Churn.exe THREADS: starts that many short threads, four at a time.
using System.Threading;

static class Churn
{
    static void Work() { }

    static void Main(string[] args)
    {
        var threads = new Thread[4];
        for (int started = 0; started < int.Parse(args[0]); started += threads.Length) {
            for (int i = 0; i < threads.Length; i++)
                (threads[i] = new Thread(() => { Work(); Work(); Work(); })).Start();
            foreach (var thread in threads)
                thread.Join();
        }
    }
}
