using System.Collections.Concurrent;
using System.Diagnostics;
using System.Text.Json;
using System.Text.Json.Nodes;
using MassTransit;
using Meshmakers.Octo.Communication.Contracts.MessageObjects;
using Meshmakers.Octo.Services.Contracts.DistributionEventHub.Messages;

namespace Peer;

public record Listening(string Pipeline, string[] On, bool Benchmark);

/// <summary>What the triggers of a pipeline consume.</summary>
public class Receiver(IBus bus, Settings settings)
{
    private readonly ConcurrentDictionary<string, HostReceiveEndpointHandle[]> endpoints = new();
    private int handled;

    public int Handled => handled;

    public async Task Listen(Listening listening)
    {
        var handles = listening.On.Select(kind => Connect(kind, listening)).ToArray();
        endpoints[listening.Pipeline] = handles;
        await Task.WhenAll(handles.Select(handle => handle.Ready));
    }

    public async Task Unlisten(string pipeline)
    {
        if (endpoints.Remove(pipeline, out var handles)) await Task.WhenAll(handles.Select(handle => handle.StopAsync()));
    }

    private HostReceiveEndpointHandle Connect(string kind, Listening listening)
    {
        var id = listening.Pipeline;
        return kind switch
        {
            "topic" => Endpoint<PipelineDataReceived>(settings.Subscription(id), OnEvent, endpoint =>
            {
                Temporary(endpoint);
                endpoint.ConfigureConsumeTopology = false;
                endpoint.Bind(settings.Topic, binding =>
                {
                    binding.ExchangeType = "topic";
                    binding.RoutingKey = id.ToLowerInvariant();
                });
            }),
            "queue" => Endpoint<PipelineDataReceived>(settings.EventQueue(id), OnEvent),
            "command" => Endpoint<PipelineDataCommandRequest>(settings.Command(id), OnCommand, Temporary),
            "execute" => Endpoint<ExecutePipelineRequest>(settings.Execute(id), OnExecute, Temporary),
            "tick" => Endpoint<PipelineTriggerSchedule>(settings.Tick(id), _ => Task.CompletedTask),
            _ => throw new ArgumentException($"Cannot listen on '{kind}'"),
        };

        HostReceiveEndpointHandle Endpoint<T>(
            string name, MessageHandler<T> handler, Action<IRabbitMqReceiveEndpointConfigurator>? configure = null)
            where T : class =>
            bus.ConnectReceiveEndpoint(name, endpoint =>
            {
                configure?.Invoke((IRabbitMqReceiveEndpointConfigurator)endpoint);
                endpoint.UseMessageRetry(retry => retry.Intervals(settings.RetryMs));
                endpoint.Handler<T>(async context =>
                {
                    if (!listening.Benchmark) Report(kind, id, context);
                    await handler(context);
                    Interlocked.Increment(ref handled);
                });
            });

        Task OnEvent(ConsumeContext<PipelineDataReceived> context) => RunPipeline(context.Message.Value, listening);

        async Task OnCommand(ConsumeContext<PipelineDataCommandRequest> context)
        {
            var (data, error) = await RunPipeline(context.Message.Value, listening);
            var result = data?.ToJsonString(Lines.Json);
            await context.RespondAsync(new PipelineDataCommandResponse(error is null, result, error));
        }

        async Task OnExecute(ConsumeContext<ExecutePipelineRequest> context)
        {
            var (_, error) = await RunPipeline(context.Message.PipelineInput, listening);
            await context.RespondAsync(error is null
                ? new ExecutePipelineResponse(true, null, Guid.NewGuid(), DateTime.UtcNow)
                : new ExecutePipelineResponse(false, error, null, null));
        }
    }

    /// <summary>
    /// Gives back its input, unless that asks for something else: "delayMs" waits, "fail" fails the pipeline with that
    /// text, and "crash" throws out of the handler. In a benchmark it sets "handled" and looks at nothing.
    /// </summary>
    private static async Task<(JsonNode? Data, string? Error)> RunPipeline(string? value, Listening listening)
    {
        JsonNode? data;
        try
        {
            data = JsonNode.Parse(string.IsNullOrWhiteSpace(value) ? "{}" : value);
        }
        catch (JsonException error)
        {
            return (null, error.Message);
        }
        if (data is not JsonObject root) return (data, null);
        if (listening.Benchmark)
        {
            root["handled"] = true;
            return (root, null);
        }
        if (root["delayMs"] is { } delay) await Task.Delay((int)delay);
        if (root.ContainsKey("crash")) throw new InvalidOperationException("handler crashed");
        return root["fail"] is { } reason ? (null, (string?)reason) : (root, null);
    }

    public static void Report<T>(string kind, string? pipeline, ConsumeContext<T> context) where T : class =>
        Lines.Write(new { received = new { kind, pipeline, context.Message, traceId = Activity.Current?.TraceId.ToString(), ids = IdsOf(context) } });

    private static object IdsOf(MessageContext context) =>
        new { context.ConversationId, context.CorrelationId, context.InitiatorId, tenant = context.Headers.Get<string>("Tenant") };

    private static void Temporary(IRabbitMqReceiveEndpointConfigurator endpoint)
    {
        endpoint.Durable = false;
        endpoint.AutoDelete = true;
    }
}
