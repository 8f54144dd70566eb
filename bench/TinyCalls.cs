// Calls that do almost nothing: TinyCalls.dll getter|recursion MILLIONS.
using System;
using System.Runtime.CompilerServices;

class TinyCalls
{
    const int Million = 1000000;

    int size = 1;

    int Size => size;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static long Getters(TinyCalls[] items)
    {
        long sum = 0;
        for (int i = 0; i < Million / 100; i++)
            sum += items[i & 3].Size;
        return sum;
    }

    static int Tree(int calls) => calls < 3 ? 1 : Tree(calls / 2) + Tree((calls - 1) / 2);

    static void Main(string[] arguments)
    {
        TinyCalls[] items = { new(), new(), new(), new() };
        long sum = 0;
        // Many short rounds, so that the methods reach their last tier.
        for (long round = 100 * long.Parse(arguments[1]); round > 0; round--)
            sum += arguments[0] == "getter" ? Getters(items) : Tree(8191);
        Console.WriteLine(sum);
    }
}
