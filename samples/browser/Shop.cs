using System;
using System.Linq;
using System.Runtime.CompilerServices;

namespace Shop;

public record struct Item(string Name, decimal Price);

public static class App
{
    public static void Main()
    {
        Item[] cart = [new("tea", 3.5m), new("cake", 4m), new("jam", 2.25m)];
        foreach (var item in cart.OrderBy(item => item.Price))
            Console.WriteLine($"{item.Name}: {item.Price}");
        StopProfile();
    }

    // The profile is of what ran before this.
    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void StopProfile() { }
}
