// Graph.exe LINKS: a heap whose retained sizes are known, with a list of that many links.
using System;
using System.Threading;

class Owner { public object Own, Common; }   // 32 bytes
class Rival { public object Common; }        // 24 bytes
class Link { public Link Next; }             // 24 bytes

static class Graph
{
    static Owner owner;
    static Rival rival;
    static Link head;

    static void Build(int links)
    {
        var common = new long[1000];                                // 8,032 bytes
        owner = new Owner { Own = new short[500], Common = common }; // 1,032 bytes
        rival = new Rival { Common = common };
        for (int i = 0; i < links; i++)
            head = new Link { Next = head };
    }

    static void Main(string[] args)
    {
        var thread = new Thread(() => Build(int.Parse(args[0])));
        thread.Start();
        thread.Join();
        GC.Collect();
    }
}
