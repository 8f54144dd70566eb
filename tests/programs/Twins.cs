// Twins.exe and, with LIBRARY, Twin.dll: methods whose names alone do not say which they are.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.RegularExpressions;

static class Helper
{
#if LIBRARY
    public static int Pick(int value) => Math.Abs(value);
#else
    public static long Pick(int value) => Math.Max(value, 1) + Environment.ProcessorCount;
#endif
}

#if LIBRARY
public static class Twin
{
    public static int Run() => Helper.Pick(1);
}
#else
struct Coin : IComparable<Coin>
{
    public static explicit operator int(Coin coin) => 1;
    public static explicit operator string(Coin coin) => coin.ToString();
    public static explicit operator float(Coin coin) => Environment.TickCount;
    public static explicit operator double(Coin coin) => Environment.TickCount;
    int IComparable<Coin>.CompareTo(Coin other) => 0;
}

static class Twins
{
    static IEnumerable<T> Twice<T>(T item)
    {
        yield return item;
        yield return item;
    }

    static void Main()
    {
        Twin.Run();
        Helper.Pick(2);
        GC.KeepAlive((double)new Coin());
        var rows = Twice(new Coin()).OrderBy(coin => coin).Select(coin => new { Name = (string)coin });
        var groups = rows.ToDictionary(row => Guid.NewGuid(), row => new[] { row });
        Console.Error.WriteLine(Regex.IsMatch(new Uri("http://localhost/" + groups.Count).AbsolutePath, @"\d"));
    }
}
#endif
