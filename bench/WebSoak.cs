// An ASP.NET Core service on loopback, under its own load for so many seconds. It fails on a wrong answer.
using System;
using System.Linq;
using System.Net.Http;
using System.Threading.Tasks;
using Microsoft.AspNetCore.Builder;
using Microsoft.AspNetCore.Hosting;
using Microsoft.Extensions.Logging;

var builder = WebApplication.CreateBuilder();
builder.Logging.ClearProviders();
builder.WebHost.UseUrls("http://127.0.0.1:0");
var app = builder.Build();
app.MapGet("/{n}", async (int n) => {
    await Task.Yield();
    try { return Enumerable.Range(1, n).Select(i => 1000 / (n % 50) * 0 + i).ToArray(); }
    catch (DivideByZeroException) { return Enumerable.Range(1, n).ToArray(); }
});
await app.StartAsync();
var end = DateTime.UtcNow.AddSeconds(int.Parse(args[0]));
var client = new HttpClient(new SocketsHttpHandler { UseProxy = false }) { BaseAddress = new Uri(app.Urls.First()) };
await Task.WhenAll(Enumerable.Range(0, 64).Select(async first => {
    for (int n = first + 1; DateTime.UtcNow < end; n = n % 400 + 1)
        if (await client.GetStringAsync("/" + n) != $"[{string.Join(',', Enumerable.Range(1, n))}]")
            throw new Exception("wrong answer");
}));
await app.StopAsync();
