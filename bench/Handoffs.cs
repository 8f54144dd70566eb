// Handoffs.exe start|switch: starts empty threads one after another, or has two wake each other.
using System.Threading;

static class Handoffs
{
    static void Main(string[] args)
    {
        if (args[0] == "start") {
            for (int i = 0; i < 4000; i++) {
                var thread = new Thread(() => { });
                thread.Start();
                thread.Join();
            }
            return;
        }
        AutoResetEvent ping = new AutoResetEvent(false), pong = new AutoResetEvent(false);
        new Thread(() => { while (ping.WaitOne()) pong.Set(); }) { IsBackground = true }.Start();
        for (int i = 0; i < 50000; i++) {
            ping.Set();
            pong.WaitOne();
        }
    }
}
