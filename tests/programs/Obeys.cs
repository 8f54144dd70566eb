// Does what each line of its input says, and answers each with its process id.
using System;
using System.Collections.Generic;
using System.Diagnostics;

class Kept { }

static class Obeys
{
    static readonly List<Kept> kept = new List<Kept>();

    static void Work() => kept.Add(new Kept());

    static void Obey(string[] words)
    {
        for (int i = int.Parse(words[1]); i > 0; i--) {
            switch (words[0]) {
            case "work": Work(); break;
            case "major": GC.Collect(); break;
            case "minor": GC.Collect(0); break;
            case "throw": try { throw new FormatException(); } catch (FormatException) { } break;
            case "spin": for (var watch = Stopwatch.StartNew(); watch.ElapsedMilliseconds < 1;) { } break;
            }
        }
    }

    static void Main()
    {
        int id = Process.GetCurrentProcess().Id;
        for (string line = "work 0"; line != null; line = Console.ReadLine()) {
            Obey(line.Split(' '));
            Console.WriteLine(id);
        }
    }
}
