// A service on loopback and its clients, 200 threads in all. It answers each line of its input with
// the number of requests served so far.
using System;
using System.Linq;
using System.Net;
using System.Net.Sockets;
using System.Text.Json;
using System.Threading;

static class Service
{
    static long served;

    static void Start(Action work) => new Thread(() => work()) { IsBackground = true }.Start();

    static void Serve(Socket client)
    {
        for (var request = new byte[1]; client.Receive(request) > 0; Interlocked.Increment(ref served)) {
            var prices = Enumerable.Range(request[0], 100).ToDictionary(i => "item" + i, i => i * 1.19);
            client.Send(BitConverter.GetBytes(JsonSerializer.Serialize(prices).Length));
        }
    }

    static void Main()
    {
        var listener = new TcpListener(IPAddress.Loopback, 0);
        listener.Start();
        for (int i = 0; i < 100; i++) {
            var client = new Socket(AddressFamily.InterNetwork, SocketType.Stream, ProtocolType.Tcp);
            client.Connect(listener.LocalEndpoint);
            Socket accepted = listener.AcceptSocket();
            Start(() => Serve(accepted));
            Start(() => { for (var answer = new byte[4]; client.Send(answer, 1, SocketFlags.None) > 0;) client.Receive(answer); });
        }
        while (Console.ReadLine() != null)
            Console.WriteLine(Interlocked.Read(ref served));
    }
}
