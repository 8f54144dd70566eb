// Hard cases for counts and timed calls on .NET. test_dotnet_calls.py has the answers.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Runtime.Loader;
using System.Threading;
using System.Threading.Tasks;

class Box<T>
{
    public T Value { get; set; }

    public KeyValuePair<T, U> With<U>(U other) => new(Value, other);
}

struct Wide
{
    public long A, B, C;

    public long Sum() => A + B + C;
}

// How a method can return.
static class Shapes
{
    static readonly int[] cells = new int[4];

    static Shapes() { }

    static ref int Cell(int i) => ref cells[i];

    static Wide MakeWide(int i) => i % 2 == 0 ? new Wide { A = i } : new Wide { B = i, C = 1 };

    static Span<int> Tail(Span<int> all) => all.Slice(1);

    static double Half(float x) => x / 2;

    static int OnStack(int size)
    {
        Span<int> room = stackalloc int[size + 1];
        return Tail(room).Length;
    }

    static byte Switch(int i)
    {
        switch (i % 5) {
            case 0: return 3;
            case 1: return 200;
            case 2: return (byte)(i * 77);
            case 3: return 9;
            default: return 0;
        }
    }

    static IEnumerable<int> Three()
    {
        for (int i = 0; i < 3; i++)
            yield return i;
    }

    static int Fibonacci(int n) => n < 2 ? n : Fibonacci(n - 1) + Fibonacci(n - 2);

    [DllImport("libc", SetLastError = true)]
    static extern int getpid();

    public static void Run()
    {
        double sum = Fibonacci(20) + Math.Sign(getpid());
        for (int i = 0; i < 1000; i++) {
            Cell(i % 4) += i;
            sum += MakeWide(i).Sum() + Half(i) + OnStack(i % 7) + Switch(i) + Three().Sum();
            sum += new Box<int> { Value = i }.With("text").Key + new Box<string>().With(i).Value;
        }
        Console.WriteLine($"{sum} {cells[3]}");
    }
}

// The loop runs long enough to be replaced on the stack, with the getter inlined.
class Hot
{
    int size = 1;

    int Size => size;

    public static long Loop(int count)
    {
        var hot = new Hot();
        long sum = 0;
        for (int i = 0; i < count; i++)
            sum += hot.Size;
        return sum;
    }
}

static class Throws
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Throw() => throw new InvalidOperationException();

    // Each of these must have just one caller, whatever was unwound before it.
    static void InFinally() { }
    static void InCatch() { }
    static void AfterCatch() { }
    static void AfterFramework() { }
    static bool Filter(bool answer) => answer;

    static void Middle()
    {
        try {
            Throw();
        } catch (Exception) when (Filter(false)) {
        } finally {
            InFinally();
        }
    }

    static void Catch()
    {
        try {
            Middle();
        } catch (Exception) when (Filter(true)) {
            InCatch();
        }
        AfterCatch();
    }

    static async Task Later(Task signal)
    {
        await signal;
        Throw();
    }

    static async Task Rethrow(Task signal)
    {
        try {
            await Later(signal);
        } catch (InvalidOperationException) {
            throw;
        }
    }

    public static void Run()
    {
        for (int i = 0; i < 50; i++) {
            Catch();
            new Task(Throw).RunSynchronously();
            AfterFramework();
            var signal = new TaskCompletionSource();
            Task failing = Rethrow(signal.Task);
            signal.SetResult();
            Task.WaitAny(failing);
        }
    }
}

static class Lines
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Divide(int a, int b)
    {
        if (a < 0)
            return 0;
        if (a == 0)
            return 1;
        Console.WriteLine(new StackTrace(true).GetFrame(0).GetFileLineNumber());
        int quotient = Checked(a, b);
        Console.WriteLine(quotient);
        return quotient;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Checked(int a, int b)
    {
        if (b == 0)
            throw new ArgumentException("zero");
        return a / b;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    public static void Run()
    {
        try {
            Divide(-1, 1);
            Divide(4, 2);
            Divide(4, 0);
        } catch (Exception e) {
            Console.WriteLine(e.StackTrace.Replace("\n", ";"));
        }
        Console.WriteLine(typeof(Lines).Assembly.GetTypes().Length);
    }
}

public static class Made
{
    public static int Called(int x) => x + 1;

    public static int InPlugin(int x) => x + 2;

    static void CallAndReturn(ILGenerator code, MethodInfo method)
    {
        code.Emit(OpCodes.Ldarg_0);
        code.Emit(OpCodes.Call, method);
        code.Emit(OpCodes.Ret);
    }

    static Func<int, int> Dynamic()
    {
        var method = new DynamicMethod("Generated", typeof(int), new[] { typeof(int) });
        CallAndReturn(method.GetILGenerator(), typeof(Made).GetMethod("Called"));
        return method.CreateDelegate<Func<int, int>>();
    }

    static Func<int, int> Built(AssemblyBuilderAccess access)
    {
        var assembly = AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Built"), access);
        TypeBuilder type = assembly.DefineDynamicModule("Built").DefineType($"Built{access}");
        MethodInfo inner = typeof(Made).GetMethod("Called");
        foreach (string name in new[] { "Inner", "Outer" }) {
            MethodBuilder method = type.DefineMethod(
                name, MethodAttributes.Public | MethodAttributes.Static, typeof(int), new[] { typeof(int) });
            CallAndReturn(method.GetILGenerator(), inner);
            inner = method;
        }
        return type.CreateType().GetMethod("Outer").CreateDelegate<Func<int, int>>();
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static WeakReference UsePlugin()
    {
        var context = new AssemblyLoadContext("plugin", isCollectible: true);
        Assembly copy = context.LoadFromAssemblyPath(typeof(Made).Assembly.Location);
        var method = copy.GetType("Made").GetMethod("InPlugin").CreateDelegate<Func<int, int>>();
        for (int i = 0; i < 100; i++)
            method(i);
        context.Unload();
        return new WeakReference(context, trackResurrection: true);
    }

    public static void Run()
    {
        var methods = new[] { Dynamic(), Built(AssemblyBuilderAccess.Run), Built(AssemblyBuilderAccess.RunAndCollect) };
        Console.WriteLine(methods.Sum(method => Enumerable.Range(0, 100).Sum(method)));
        for (int round = 0; round < 5; round++) {
            for (WeakReference context = UsePlugin(); context.IsAlive; GC.WaitForPendingFinalizers())
                GC.Collect();
        }
    }
}

static class Probed
{
    static volatile bool isDone;

    static bool IsDone => isDone;

    static void Work() { }

    // A collection must be able to stop a loop whose only call is an inlined method's probe.
    [MethodImpl(MethodImplOptions.AggressiveOptimization)]
    static void Spin(object started)
    {
        ((ManualResetEventSlim)started).Set();
        while (!IsDone) { }
    }

    static void CollectBesideSpin()
    {
        var started = new ManualResetEventSlim();
        var spinner = new Thread(Spin);
        spinner.Start(started);
        started.Wait();
        for (int i = 0; i < 5; i++) {
            Thread.Sleep(1);
            GC.Collect();
        }
        isDone = true;
        spinner.Join();
    }

    static void Threads()
    {
        var threads = Enumerable.Range(1, 4).Select(number => new Thread(() => {
            for (int i = 0; i < number * 50000; i++)
                Work();
        }) { Name = $"worker {number}" }).ToList();
        threads.ForEach(thread => thread.Start());
        threads.ForEach(thread => thread.Join());
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static int Frames() => new StackTrace().FrameCount;

    // It prints one more where Frames is not inlined.
    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Depth() => Console.WriteLine(Frames() + " frames");

    static void Jumps()
    {
        string path = Path.Combine(AppContext.BaseDirectory, "Jumps.dll");
        Assembly.LoadFrom(path).GetType("Jumps").GetMethod("Run").CreateDelegate<Action>()();
    }

    static void Do(string mode)
    {
        switch (mode) {
            case "shapes": Shapes.Run(); break;
            case "hot": Console.WriteLine(Hot.Loop(1000000)); break;
            case "throws": Throws.Run(); break;
            case "lines": Lines.Run(); break;
            case "made": Made.Run(); break;
            case "spin": CollectBesideSpin(); break;
            case "threads": Threads(); break;
            case "jumps": Jumps(); break;
            case "depth": Depth(); break;
            case "kill": Process.GetCurrentProcess().Kill(); break;
            case "obey":
                Console.WriteLine(Environment.ProcessId);
                for (string line; (line = Console.ReadLine()) != null; Console.WriteLine("done"))
                    Do(line);
                break;
            default: throw new ArgumentException(mode);
        }
    }

    static void Main(string[] modes)
    {
        foreach (string mode in modes)
            Do(mode);
    }
}
