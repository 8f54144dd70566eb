// What generated code computes, throws and reports of itself. Each line must equal plain Mono's.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Linq;
using System.Numerics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;
using static System.Runtime.CompilerServices.MethodImplOptions;

class Remote : MarshalByRefObject { public int Field = 3; public string Where() { return AppDomain.CurrentDomain.FriendlyName; } }
struct Wide { public long A, B, C; public object D; }
interface IShape { string Name<T>(); }
struct Dot : IShape { public string Name<T>() { return typeof(T).Name; } }
class Box<T> {
    public static int Count;
    [ThreadStatic] public static T Mine;
    public string Catch<E>() where E : Exception {
        try { throw new FormatException(); } catch (E) { return "caught"; } catch { return "missed"; }
    }
}

static class Semantics {
    static double[] doubles = { 0.49999999999999994, -0.5, 2.5, -0.0, 4503599627370497, 1e30, -1e30,
                                3e9, double.NaN, double.PositiveInfinity, double.Epsilon, 0.1 };
    static int zero = 0, least = int.MinValue;
    static Remote nobody = null;
    [ThreadStatic] static int perThread;
    [DllImport("libc", SetLastError = true)] static extern int close(int fd);
    [DllImport("absent")] static extern void Absent();

    static void Say(params object[] words) { Console.WriteLine(string.Join(" ", words)); }
    static string Bits(double x) { return BitConverter.DoubleToInt64Bits(x).ToString("x"); }
    static void Try(Action action) {
        try { action(); Say("passed"); } catch (Exception e) { Say(e.GetType(), e.Message); }
    }

    static void Arithmetic() {
        foreach (double x in doubles) {
            float f = (float)x;
            Say("round", Bits(Math.Round(x)), Bits(Math.Floor(x)), Bits(Math.Ceiling(x)), Bits(Math.Truncate(x)));
            Say("math", Bits(Math.Sqrt(x)), Bits(Math.Abs(x)), Bits(Math.Sin(x)), Bits(Math.Pow(x, 2)),
                Bits(Math.Max(x, 0.0)), Bits(Math.Min(x, 0.0)), Bits(x % 3), Bits(Math.Abs(f)));
            Say("single", Bits(f * 0.1f + f / 3f), Bits(f + 16777216f - 16777216f), Bits(f % 0.7f));
            Say("convert", (int)x, (uint)x, (long)x, (ulong)x, (byte)x, (int)f, (uint)f, (ulong)f);
        }
    }

    static void Vectors() {
        var v = new Vector4(0.1f, 1e8f, -1e8f, 0.7f) * (float)doubles[11];
        Say("vector", Vector.IsHardwareAccelerated, Bits(Vector4.Dot(v, v)), Bits(v.Length()),
            Vector4.Normalize(v), Vector4.Min(v, new Vector4(float.NaN)));
    }

    static void Faults() {
        object text = "text";
        Try(() => Say(1 / zero));
        Try(() => Say(least / (zero - 1)));
        Try(() => Say(checked(least - 1)));
        Try(() => Say(checked((int)doubles[5])));
        Try(() => Say(doubles[least]));
        Try(() => Say((int)text));
        Try(() => Say((List<int>)text));
        Try(() => Say((IList<Remote>)text));
        Try(() => Say(nobody.Field));
        Try(() => { object[] cells = new string[1]; cells[0] = 1; });
        Try(() => Say(new int[least].Length));
        Try(() => Say(((int?)null).Value));
        Try(Absent);
        try { try { throw new FormatException(); } finally { Say("finally"); } }
        catch (Exception) when (Filter()) { Say("filtered"); }
    }
    static bool Filter() { Say("filter"); return true; }

    static void Generics() {
        Box<string>.Count++; Box<object>.Count += 2; Box<Wide>.Count += 3;
        Say(Box<string>.Count, Box<object>.Count, Box<Wide>.Count, ((IShape)new Dot()).Name<Wide[]>());
        Say(new Box<string>().Catch<FormatException>(), new Box<int>().Catch<OverflowException>());
        Say(EqualityComparer<DayOfWeek>.Default, Comparer<int?>.Default, EqualityComparer<byte>.Default);
        Say(ReferenceEquals("literal", string.Intern("lit" + "eral".ToLower())), new int[2, 3].Cast<int>().Count());
    }

    static void Threads() {
        perThread = 5; Box<string>.Mine = "mine";
        var thread = new Thread(() => Say(perThread++, Box<string>.Mine ?? "none"));
        thread.Start(); thread.Join();
        Say(perThread, Box<string>.Mine, close(-1), Marshal.GetLastWin32Error());
        var domain = AppDomain.CreateDomain("second");
        var remote = (Remote)domain.CreateInstanceAndUnwrap("Semantics", "Remote");
        Say(remote.Where(), remote.Field);
    }

    static string Caller() { return Assembly.GetCallingAssembly().GetName().Name; }
    static string Current() { return MethodBase.GetCurrentMethod().Name; }
    static void Thrower<T>(int depth) { if (depth > 0) Thrower<T>(depth - 1); throw new FormatException(); }

    static void Traces() {
        Say(Caller(), Current(), Assembly.GetExecutingAssembly().GetName().Name, Type.GetType("Dot"));
        try { Thrower<string>(1); } catch (Exception e) { Say(e, e.TargetSite, e.Source); }
        try { new[] { "x" }.Select(int.Parse).ToList(); } catch (Exception e) { Say(e); }
        Say(new StackFrame(0, true).GetILOffset(), Environment.StackTrace);
    }

    static void Main() { Arithmetic(); Vectors(); Faults(); Generics(); Threads(); Traces(); }
}
