// Many threads are the first to need the same assemblies, while the collector runs.
using System;
using System.Linq;
using System.Text.RegularExpressions;
using System.Threading;

static class Racing {
    static object Queries() { return new[] { 1, 2 }.Select(x => x * 2L).Sum(); }
    static object Matches() { return new Regex("a+").Match("baab").Value; }
    static object Throws() {
        try { return new Uri("::"); } catch (Exception e) { return e.StackTrace.Length > 0; }
    }

    static void Main() {
        Func<object>[] jobs = { Queries, Matches, Throws };
        var results = new object[12];
        var threads = new Thread[results.Length];
        var start = new ManualResetEvent(false);
        for (int i = 0; i < threads.Length; i++) {
            int mine = i;
            threads[i] = new Thread(() => { start.WaitOne(); results[mine] = jobs[mine % 3](); });
            threads[i].Start();
        }
        start.Set();
        for (int i = 0; i < 10; i++) GC.Collect();
        foreach (var thread in threads) thread.Join();
        Console.WriteLine(string.Join(" ", results));
    }
}
