// Errand.exe ARGUMENT...: works a little, also on a thread that it names after its last argument.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

static class Errand
{
    static object kept;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Work(int rounds)
    {
        for (int i = 0; i < rounds; i++) {
            kept = new byte[100000];
            try { throw new InvalidOperationException(); } catch (InvalidOperationException) { }
        }
    }

    static void Aside() => Work(30);

    static void Main(string[] args)
    {
        var thread = new Thread(Aside) { Name = "for " + args[args.Length - 1] };
        thread.Start();
        thread.Join();
        Work(70);
    }
}
