// Awkward.exe NAME: a method, a type and a thread called NAME cause every kind of event.
using System;
using System.Diagnostics;
using System.Reflection;
using System.Reflection.Emit;
using System.Threading;

public static class Awkward
{
    static Type odd;
    static object kept;

    static int Fib(int n) => n < 2 ? n : Fib(n - 1) + Fib(n - 2);

    static long Spin()
    {
        long state = 1;
        for (var watch = Stopwatch.StartNew(); watch.ElapsedMilliseconds < 150;) {
            for (int i = 0; i < 1000000; i++)
                state = state * 31 + i;
        }
        return state;
    }

    public static void Work()
    {
        Spin();
        Fib(15);
        for (int i = 0; i < 2000; i++)
            kept = new byte[1000 + i];
        for (int i = 0; i < 7; i++) {
            try { throw (Exception)Activator.CreateInstance(odd); } catch (Exception) { }
        }
        GC.Collect();
    }

    static void Main(string[] args)
    {
        var type = AppDomain.CurrentDomain
            .DefineDynamicAssembly(new AssemblyName("Odd"), AssemblyBuilderAccess.Run).DefineDynamicModule("Odd")
            .DefineType(args[0], TypeAttributes.Public, typeof(Exception));
        var code = type.DefineMethod(args[0], MethodAttributes.Public | MethodAttributes.Static,
                                     null, Type.EmptyTypes);
        code.SetImplementationFlags(MethodImplAttributes.NoInlining);
        code.GetILGenerator().Emit(OpCodes.Call, typeof(Awkward).GetMethod("Work"));
        code.GetILGenerator().Emit(OpCodes.Ret);
        odd = type.CreateType();
        var start = (ThreadStart)Delegate.CreateDelegate(typeof(ThreadStart), odd.GetMethod(args[0]));
        var thread = new Thread(start) { Name = args[0] };
        thread.Start();
        thread.Join();
    }
}
