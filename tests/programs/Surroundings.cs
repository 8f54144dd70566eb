using System;
using System.Diagnostics.Tracing;
using System.IO;
using System.Linq;

// What a .NET program sees of its surroundings. It also serves as a start-up hook.
static class Surroundings
{
    [EventSource(Name = "Shop")]
    sealed class ShopEvents : EventSource
    {
        public void Sold(string item) => WriteEvent(1, item);
    }

    // Without the number that follows "pipe:" or "socket:".
    static string Describe(int descriptor) =>
        (new FileInfo("/proc/self/fd/" + descriptor).LinkTarget ?? "closed").Split(':')[0];

    static void Main(string[] arguments)
    {
        if (arguments[0] == "descriptors")
            File.WriteAllLines(arguments[1], new[] { 0, 1, 2 }.Select(Describe).ToList());
        else
            new ShopEvents().Sold(arguments[0]);
    }
}

static class StartupHook
{
    public static void Initialize() => Console.WriteLine("hooked");
}
