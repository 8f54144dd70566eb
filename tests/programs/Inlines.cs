// Inlines.exe [x]: with an argument, prints a number from a library that is only ever inlined. With
// OLD or NEW defined, this is that library.
#if OLD
public static class Tiny { public static int Number() => 1; }
#elif NEW
public static class Tiny { public static int Number() => 2; }
#else
static class Inlines
{
    [System.Runtime.CompilerServices.MethodImpl(System.Runtime.CompilerServices.MethodImplOptions.NoInlining)]
    static void Print() => System.Console.WriteLine(Tiny.Number());

    static void Main(string[] args)
    {
        if (args.Length > 0)
            Print();
    }
}
#endif
