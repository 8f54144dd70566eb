// Signals.exe NUMBER: plays that trick of signals.c.
using System.Runtime.InteropServices;

static class Signals
{
    [DllImport("signals")] static extern int play(int trick);

    static int Main(string[] trick) => play(int.Parse(trick[0])) == 1 ? 0 : 1;
}
