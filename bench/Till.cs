// Fixed work, for `diff`: Till phases|mixed ROUNDS TAX AUDIT. The last two say how often those
// methods run, in percent of the rounds. In phases, they run after all the rest.
using System.Collections.Generic;
using System.Linq;
using System.Runtime.CompilerServices;

static class Till
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Price()
    {
        int a = 1;
        for (int i = 0; i < 2000000; i++) a = a * 31 + (a >> 3) + i;
        return a;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Tax()
    {
        int a = 1;
        for (int i = 0; i < 2000000; i++) a = a * 33 + (a >> 3) + i;
        return a;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Audit()
    {
        int a = 1;
        for (int i = 0; i < 2000000; i++) a = a * 35 + (a >> 3) + i;
        return a;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Names()
    {
        var names = new Dictionary<string, int>();
        for (int i = 0; i < 10000; i++) names["k" + i] = i;
        return names.Values.Where(number => number % 2 == 0).Count();
    }

    static void Main(string[] arguments)
    {
        int rounds = int.Parse(arguments[1]), tax = int.Parse(arguments[2]), audit = int.Parse(arguments[3]);
        int stride = arguments[0] == "mixed" ? 1 : rounds, taxed = 0, audited = 0;
        for (int round = 1; round <= rounds; round++)
        {
            Price();
            Names();
            if (round % stride != 0) continue;
            for (; taxed < round * tax / 100; taxed++) Tax();
            for (; audited < round * audit / 100; audited++) Audit();
        }
    }
}
