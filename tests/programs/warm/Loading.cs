// When assemblies are loaded, as a host of plug-ins sees it. With -d:LIBRARY, the library; with
// -d:NEWER too, another build of it, whose types are laid out differently.
using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.CompilerServices;
using static System.Runtime.CompilerServices.MethodImplOptions;

#if LIBRARY
public struct Pair {
#if NEWER
    public long Padding, MorePadding;
#endif
    public int Left, Right;
}

public class Part {
#if NEWER
    public static int Edition() { return 2; }
    public virtual int Added() { return -1; }
#else
    public static int Edition() { return 1; }
#endif
    public virtual int Size() { return 10; }
}
#else
class Holder { public Pair Pair; public int After = 7; }
class Gear : Part { public override int Size() { return base.Size() + 1; } }
struct Own { public int Value; }

static class Loading {
    static void List() {
        var names = new List<string>();
        foreach (var assembly in AppDomain.CurrentDomain.GetAssemblies())
            names.Add(assembly.GetName().Name);
        Console.WriteLine(string.Join(" ", names));
    }

    [MethodImpl(NoInlining)] static int Inlines() { return Part.Edition(); }
    [MethodImpl(NoInlining)] static int Derives() { Part part = new Gear(); return part.Size(); }
    [MethodImpl(NoInlining)] static int Holds() { return new Holder().After; }
    [MethodImpl(NoInlining)] static int Lists() { return new List<Pair> { new Pair { Right = 3 } }[0].Right; }
    [MethodImpl(NoInlining)] static int Queries() { return new[] { 1, 2 }.Sum(); }
    [MethodImpl(NoInlining)] static void Throws() { throw new FormatException("" + Derives()); }

    static void UseAll() {
        Console.WriteLine(new List<Own> { new Own { Value = 1 } }[0].Value + new Dictionary<int, Own>().Count);
        List();
        Console.WriteLine(Inlines());
        List();
        Console.WriteLine(Holds() + " " + Derives() + " " + Lists() + " " + Queries());
        try { Throws(); } catch (Exception e) { Console.WriteLine(e); }
        List();
    }

    static void Main(string[] args) {
        var domain = AppDomain.CurrentDomain;
        domain.AssemblyLoad += (_, e) => Console.WriteLine("loaded " + e.LoadedAssembly.GetName().Name);
        domain.AssemblyResolve += (_, e) => { Console.WriteLine("asked for " + e.Name); return Assembly.LoadFrom(args[1]); };
        switch (args[0]) {
        case "choose": Assembly.LoadFrom(args[1]); break;
        case "inspect": Assembly.ReflectionOnlyLoadFrom(args[1]); break;
        case "copy": Assembly.Load(File.ReadAllBytes(args[1])); break;
        case "update": File.Copy(args[1], Path.Combine(domain.BaseDirectory, "Parts.dll"), true); break;
        case "layout": Console.WriteLine(Holds()); break;
        case "domain": AppDomain.CreateDomain("second").DoCallBack(UseAll); break;
        }
        UseAll();
    }
}
#endif
