// Asks for multicore JIT in a static constructor, for which an event listener on another thread
// waits. That thread holds a lock which starting an EventPipe session needs.
using System;
using System.Diagnostics.Tracing;
using System.Runtime;
using System.Runtime.CompilerServices;
using System.Threading;

static class Listens
{
    static readonly ManualResetEvent initializing = new ManualResetEvent(false);
    static readonly ManualResetEvent listening = new ManualResetEvent(false);

    class Source : EventSource {}

    class Listener : EventListener
    {
        protected override void OnEventSourceCreated(EventSource source)
        {
            if (!(source is Source))
                return;
            listening.Set();
            ReadLevel();
        }
    }

    static class Settings
    {
        public static int Level;

        static Settings()
        {
            initializing.Set();
            listening.WaitOne();
            Ask();
            Level = 1;
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Ask() => ProfileOptimization.SetProfileRoot(".");

    [MethodImpl(MethodImplOptions.NoInlining)]
    static int ReadLevel() => Settings.Level;

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Last() => Console.WriteLine(ReadLevel());

    static void Main()
    {
        var listener = new Listener();
        var other = new Thread(() => { initializing.WaitOne(); new Source(); });
        other.Start();
        ReadLevel();
        other.Join();
        Last();
        GC.KeepAlive(listener);
    }
}
