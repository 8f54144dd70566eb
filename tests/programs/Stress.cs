// Everything at once: threads that start and end, collections, exceptions, dynamic methods and
// code that is unloaded. Each worker makes 2,000 Nodes and throws 20 times. Stress.java does the same.
using System;
using System.Reflection;
using System.Reflection.Emit;
using System.Threading;

class Node { public Node Next; public byte[] Data; }

class Timeout : Exception { }

public class Guest : MarshalByRefObject
{
    public void Run() => Stress.Worker();
}

static class Stress
{
    static readonly Node[] survivors = new Node[64];

    static Node Make(Node next, int size) => new Node { Next = next, Data = new byte[size] };

    public static void Worker()
    {
        for (int round = 0; round < 20; round++) {
            Node list = null;
            for (int i = 0; i < 100; i++)
                list = Make(list, i == 0 ? 20000 : 300);
            survivors[(Thread.CurrentThread.ManagedThreadId * 20 + round) % survivors.Length] = list;
            try { throw new Timeout(); } catch (Timeout) { }
        }
        var method = new DynamicMethod("Dynamic", null, null);
        method.GetILGenerator().Emit(OpCodes.Ret);
        ((Action)method.CreateDelegate(typeof(Action)))();
    }

    static void RunGuestInDomain()
    {
        var domain = AppDomain.CreateDomain("guest");
        ((Guest)domain.CreateInstanceAndUnwrap(typeof(Guest).Assembly.FullName, "Guest")).Run();
        AppDomain.Unload(domain);
    }

    // By reflection, because Mono's libraries lack the type.
    static Type LoadContext => Type.GetType("System.Runtime.Loader.AssemblyLoadContext");

    static void RunGuestInContext()
    {
        object context = Activator.CreateInstance(LoadContext, "guest", true);
        var load = LoadContext.GetMethod("LoadFromAssemblyPath");
        var guest = (Assembly)load.Invoke(context, new object[] { typeof(Guest).Assembly.Location });
        guest.GetType("Stress").GetMethod("Worker").Invoke(null, null);
        LoadContext.GetMethod("Unload").Invoke(context, null);
        GC.Collect();
    }

    static void Main()
    {
        for (int round = 0; round < 4; round++) {
            var threads = new Thread[8];
            for (int i = 0; i < threads.Length; i++)
                (threads[i] = new Thread(Worker)).Start();
            if (LoadContext != null)
                RunGuestInContext();
            else
                RunGuestInDomain();
            foreach (var thread in threads)
                thread.Join();
        }
        Console.WriteLine("done");
    }
}
