// Stands in for an OctoMesh adapter: it makes the same MassTransit calls, when told to by JSON lines on stdin.
// Each {id, op, args} is answered by {id, result} or {id, error}. What arrives from the broker is written as {received}.
using System.Diagnostics;
using System.Text;
using System.Text.Json;
using MassTransit;
using Microsoft.Extensions.DependencyInjection;
using Microsoft.Extensions.Logging;
using Peer;

Console.InputEncoding = Console.OutputEncoding = new UTF8Encoding(false);
var settings = JsonSerializer.Deserialize<Settings>(Console.ReadLine()!, Lines.Json)!;

if (settings.Trace)
{
    ActivitySource.AddActivityListener(new ActivityListener
    {
        ShouldListenTo = source => source.Name == "MassTransit",
        Sample = (ref _) => ActivitySamplingResult.AllDataAndRecorded,
    });
}

await using var services = new ServiceCollection()
    .AddLogging(logging => logging
        .SetMinimumLevel(LogLevel.Warning)
        .AddConsole(console => console.LogToStandardErrorThreshold = LogLevel.Trace))
    .AddMassTransit(registration =>
    {
        registration.DisableUsageTelemetry();
        registration.UsingRabbitMq((_, rabbit) =>
        {
            rabbit.Host(settings.Url);
            if (settings.InstancePrefix is not { } prefix) return;
            var names = rabbit.MessageTopology;
            names.SetEntityNameFormatter(new PrefixEntityNameFormatter(names.EntityNameFormatter, $"{prefix}-"));
        });
    })
    .BuildServiceProvider();

var bus = services.GetRequiredService<IBusControl>();
await bus.StartAsync();
var receiver = new Receiver(bus, settings);
var sender = new Sender(bus, settings);
var load = new Load(sender);
var shop = new ShopService(bus);

// Reading blocks, so it gets a thread of its own and leaves the pool to MassTransit.
await Task.Factory.StartNew(ReadRequests, TaskCreationOptions.LongRunning);
await bus.StopAsync();

void ReadRequests()
{
    while (Console.ReadLine() is { } line)
    {
        var request = JsonSerializer.Deserialize<Request>(line, Lines.Json)!;
        _ = Task.Run(() => Answer(request));
    }
}

async Task Answer(Request request)
{
    try
    {
        Lines.Write(new { request.Id, result = await Perform(request.Op, request.Args) });
    }
    catch (Exception error)
    {
        Lines.Write(new { request.Id, error = new { name = error.GetType().Name, error.Message } });
    }
}

async Task<object?> Perform(string op, JsonElement args) => op switch
{
    "ready" => null,
    "listen" => await Done(receiver.Listen(args.As<Listening>())),
    "unlisten" => await Done(receiver.Unlisten(args.As<string>())),
    "handled" => receiver.Handled,
    "send" => await Done(sender.Send(args.As<Outgoing>())),
    "call" => await sender.Call(args.As<Outgoing>()),
    "execute" => await sender.Execute(args.As<Execution>()),
    "tick" => await Done(sender.Tick(args.As<string>())),
    "load" => await load.Run(args.As<LoadPlan>()),
    "stopLoad" => await Done(load.Stop()),
    "serveShop" => await Done(shop.Serve(args.As<string>())),
    "placeOrder" => await Done(shop.Place(args.As<Shop.Contracts.OrderPlaced>())),
    "watchShop" => await Done(shop.Watch(args.As<string>())),
    "getQuote" => await shop.GetQuote(args.As<Shop.Contracts.GetQuote>()),
    _ => throw new ArgumentException($"Unknown op '{op}'"),
};

static async Task<object?> Done(Task task)
{
    await task;
    return null;
}

record Request(int Id, string Op, JsonElement Args);
