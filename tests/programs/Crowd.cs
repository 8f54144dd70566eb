// Eight threads each make millions of tiny calls, and then a few long ones that never wait.
using System.Threading;

static class Crowd
{
    static long sink;

    static int Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);

    static void Spin(int rounds)
    {
        long state = 1;
        for (int i = 0; i < rounds; i++)
            state = state * 6364136223846793005 + 1;
        sink = state;
    }

    static void Work()
    {
        Fibonacci(31);
        for (int i = 0; i < 40; i++)
            Spin(1000000);
    }

    static void Main()
    {
        Spin(Fibonacci(1));
        var threads = new Thread[8];
        for (int i = 0; i < threads.Length; i++)
            (threads[i] = new Thread(Work)).Start();
        foreach (var thread in threads)
            thread.Join();
    }
}
