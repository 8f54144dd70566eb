// Spins at the bottom of as many calls as its argument says.
using System.Runtime.CompilerServices;
using System.Threading;

static class Descent
{
    static volatile int sink;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Spin()
    {
        for (int i = 0; i < 400000000; i++)
            sink = i;
    }

    static int Descend(int left)
    {
        if (left > 0)
            return Descend(left - 1) + 1;
        Spin();
        return 0;
    }

    static void Main(string[] arguments)
    {
        new Thread(() => Descend(int.Parse(arguments[0])), 64 << 20).Start();
    }
}
