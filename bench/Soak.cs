// Soak.exe SECONDS: a server on loopback, with a thread for each connection, and four clients that
// keep it busy. It prints how many requests it served.
using System;
using System.IO;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Threading;

static class Soak
{
    static long served;

    static string Handle(string request)
    {
        Interlocked.Increment(ref served);
        try {
            return string.Join(",", request.Split(',').Select(int.Parse).OrderBy(n => -n));
        } catch (FormatException) {
            return "bad";
        }
    }

    static void Serve(object connection)
    {
        using (var stream = ((TcpClient)connection).GetStream()) {
            var input = new StreamReader(stream);
            var output = new StreamWriter(stream) { AutoFlush = true };
            for (string line; (line = input.ReadLine()) != null;)
                output.WriteLine(Handle(line));
        }
    }

    static void Ask(IPEndPoint server)
    {
        using (var connection = new TcpClient()) {
            connection.Connect(server);
            var input = new StreamReader(connection.GetStream());
            var output = new StreamWriter(connection.GetStream()) { AutoFlush = true };
            for (int i = 0; i < 100; i++) {
                output.WriteLine(i == 50 ? "?" : string.Join(",", Enumerable.Range(i, 10)));
                input.ReadLine();
                Thread.Sleep(2);
            }
        }
    }

    static void Main(string[] args)
    {
        var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        new Thread(() => {
            for (;;)
                new Thread(Serve).Start(listener.AcceptTcpClient());
        }) { IsBackground = true }.Start();
        var end = DateTime.UtcNow.AddSeconds(int.Parse(args[0]));
        var clients = Enumerable.Range(0, 4).Select(_ => new Thread(() => {
            while (DateTime.UtcNow < end)
                Ask((IPEndPoint)listener.LocalEndpoint);
        })).ToList();
        clients.ForEach(client => client.Start());
        clients.ForEach(client => client.Join());
        Console.WriteLine(served);
    }
}
