// When static constructors run. The argument names a case, since each runs only once in a process.
using System;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using static System.Runtime.CompilerServices.MethodImplOptions;

static class Log {
    public static bool Ready, Never;
    [MethodImpl(NoInlining)] public static int Say(object text) { Console.WriteLine(text); return 21; }
    [MethodImpl(NoInlining)] public static int Fail() { throw new FormatException(); }
}

// With a constructor of its own, a class is initialised exactly at its first use.
static class Rates {
    static Rates() { Log.Ready = true; }
    [MethodImpl(AggressiveInlining)] public static int Twice(int x) { return Log.Ready ? x * 2 : -1; }
}
class Made {
    static Made() { Log.Say("Made"); }
    [MethodImpl(AggressiveInlining)] public Made() { }
}
struct Cell {
    static int size;
    static Cell() { size = Log.Say("Cell"); }
    [MethodImpl(AggressiveInlining)] public int Size() { return size; }
}
static class Exact<T> {
    static Exact() { Log.Say(typeof(T)); }
    [MethodImpl(AggressiveInlining)] public static void Inlined() { }
    [MethodImpl(NoInlining)] public static void Called() { }
}
static class Exactly { public static int Value; static Exactly() { Value = Log.Say("Exactly"); } }
static class Native {
    static Native() { Log.Say("Native"); }
    [DllImport("libc")] public static extern int abs(int x);
}
static class Broken { static Broken() { Log.Fail(); } public static void Touch() { } }

// With only field initialisers (beforefieldinit), the time is the runtime's choice, and programs
// come to rely on the JIT's.
static class A { public static int Value = Log.Say("A"); public static void Touch() { } }
static class B { public static int Value = Log.Say("B"); public static int Get() { return Value; } }
static class C {
    public static int Value = Log.Say("C");
    [MethodImpl(NoInlining)] public static void Touch() { }
}
static class D {
    public static int Value = Log.Say("D");
    [MethodImpl(AggressiveInlining)] public static void Touch() { }
}
class Registered { static int id = Log.Say("Registered"); }
static class Loose<T> {
    public static int Value = Log.Say(typeof(T));
    public static void Touch() { }
}
static class Hen { public static int Value = Egg.Value + 1; }
static class Egg { public static int Value = Hen.Value + 10; }
static class Local { [ThreadStatic] public static int Value = Log.Say("Local"); }
static class Faulty { public static int Value = Log.Fail(); }

static class Cases {
    static void Inlined() { Log.Say(Rates.Twice(21)); }
    static void Constructor() { Log.Say("start"); new Made(); Log.Say("end"); }
    static void Struct() { Log.Say("start"); Log.Say(default(Cell).Size()); }
    static void Generic() {
        Log.Say("start");
        Exact<int>.Called(); Exact<string>.Called(); Exact<Made>.Called();
        Log.Say("end");
    }
    static void GenericInlined() { Exact<long>.Inlined(); Exact<object>.Inlined(); Log.Say("end"); }
    static void Field() { Log.Say("start"); Log.Say(Exactly.Value); }
    static void FieldInCallee() { Log.Say("caller"); Field(); }
    static void FieldNeverRead() { if (Log.Never) Log.Say(Exactly.Value); Log.Say("end"); }
    static void FieldNeverReadInCallee() { FieldNeverRead(); }
    static void Import() { Log.Say("start"); Log.Say(Native.abs(-1)); }
    static void Throws() {
        for (int i = 0; i < 2; i++)
            try { Broken.Touch(); Log.Say("passed"); } catch (Exception e) { Log.Say(e.GetType()); }
    }
    static void Touch() { Log.Say("start"); A.Touch(); Log.Say("end"); }
    static void TouchNotInlined() { Log.Say("start"); C.Touch(); Log.Say("end"); }
    static void TouchInlined() { Log.Say("start"); D.Touch(); Log.Say("end"); }
    static void Getter() { Log.Say("start"); Log.Say(B.Get()); }
    static void GetterNeverCalled() { if (Log.Never) B.Get(); Log.Say("end"); }
    static void New() { Log.Say("start"); new Registered(); Log.Say("end"); }
    static void NewNeverRun() { if (Log.Never) new Registered(); Log.Say("end"); }
    static void Order() { Log.Say("start"); Log.Say(B.Value + A.Value + D.Value + C.Value); }
    static void OrderInCallee() { Log.Say("caller"); Order(); }
    static void OrderOfBranches() {
        if (Log.Never) throw new Exception("" + A.Value);
        for (int i = 0; i < B.Value; i += C.Value) Log.Say(D.Value);
    }
    static void Unused() { int unused = A.Value; Log.Say("end"); }
    static void Cycle() { Log.Say(Hen.Value + " " + Egg.Value); }
    static void LooseGeneric() {
        Log.Say("start");
        Loose<int>.Touch(); Loose<string>.Touch();
        Log.Say(Loose<long>.Value + Loose<object>.Value);
    }
    static void Shared<T>() { Log.Say("shared"); Loose<T>.Touch(); Exact<T>.Inlined(); Log.Say(A.Value); }
    static void SharedCode() { Shared<string>(); Shared<Made>(); Shared<int>(); }
    static void ThreadStatic() { Log.Say("start"); Log.Say(Local.Value); }
    public static void ReadFaulty() { Log.Say("inside"); try { Log.Say(Faulty.Value); } catch { Log.Say("inner"); } }
    static void LooseThrows() {
        for (int i = 0; i < 2; i++)
            try { ReadFaulty(); } catch (Exception e) { Log.Say(e.GetType()); }
    }
    static void Delegate() { Action touch = C.Touch; Log.Say("made"); touch(); Log.Say("end"); }

    static void Main(string[] args) {
        const BindingFlags all = BindingFlags.Static | BindingFlags.NonPublic;
        if (args.Length > 0) { typeof(Cases).GetMethod(args[0], all).Invoke(null, null); return; }
        foreach (var method in typeof(Cases).GetMethods(all))
            if (method.Name != "Main" && !method.IsGenericMethod) Console.WriteLine(method.Name);
    }
}
