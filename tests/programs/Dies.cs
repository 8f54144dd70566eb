// Dies.exe HOW CALLS: calls Work that often on each of two threads, and ends in the given way.
using System;
using System.Diagnostics;
using System.Runtime.InteropServices;
using System.Threading;

static class Dies
{
    [DllImport("libc")] static extern int kill(int process, int signal);
    [DllImport("libc")] static extern int getpid();
    [DllImport("libc")] static extern int close(int descriptor);
    [DllImport("libc")] static extern int fork();
    [DllImport("libc")] static extern int waitpid(int process, IntPtr status, int options);
    [DllImport("libc")] static extern void _exit(int status);

    static void Work() { }

    static void Loop(int calls)
    {
        for (int i = 0; i < calls; i++)
            Work();
    }

    static void Fork(int calls)
    {
        Marshal.PrelinkAll(typeof(Dies));
        int child = fork();
        if (child == 0) {
            Loop(calls);
            _exit(0);
        }
        waitpid(child, IntPtr.Zero, 0);
    }

    // As a daemon does; its next files then get the same numbers.
    static void CloseDescriptors(int calls)
    {
        for (int descriptor = 3; descriptor < 64; descriptor++)
            close(descriptor);
        using (var file = System.IO.File.CreateText("own.txt")) {
            file.Write("the program's own");
            file.Flush();
            Loop(calls);
        }
    }

    static int Main(string[] args)
    {
        int calls = int.Parse(args[1]);
        var done = new ManualResetEvent(false);
        new Thread(() => { Loop(calls); done.Set(); Thread.Sleep(-1); }) { IsBackground = true }.Start();
        if (args[0] == "in-turn")
            done.WaitOne();
        Loop(calls);
        done.WaitOne();
        Console.WriteLine("ready " + getpid());
        switch (args[0]) {
        case "throw": throw new InvalidOperationException("planned");
        case "failfast": Environment.FailFast("planned"); break;
        case "term": kill(getpid(), 15); Thread.Sleep(-1); break;
        case "kill": kill(getpid(), 9); break;
        case "exit": Environment.Exit(7); break;
        case "wait": Console.ReadLine(); Loop(calls); break;
        case "fork": Fork(calls); break;
        case "close": CloseDescriptors(calls); break;
        case "busy": new Thread(() => { for (;;) Loop(1000); }) { IsBackground = true }.Start(); Thread.Sleep(50); break;
        case "children":
            for (int n = 1; n <= 3; n++)
                Process.Start(Process.GetCurrentProcess().MainModule.FileName,
                              '"' + typeof(Dies).Assembly.Location + "\" return " + n).WaitForExit();
            break;
        }
        return 3;
    }
}
