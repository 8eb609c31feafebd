using System.Diagnostics;
using MassTransit;
using Meshmakers.Octo.Communication.Contracts.MessageObjects;
using Meshmakers.Octo.Services.Contracts.DistributionEventHub.Messages;

namespace Peer;

public record Outgoing(
    string From, string To, string? Value, string? Style = null, double TimeoutSeconds = 30,
    DateTime? TransactionStarted = null, DateTime? ExternalReceived = null, string? TraceParent = null);

public record Execution(string To, string? Input, bool IsDryRun, Caller? Caller, string? CallerAccessToken);

/// <summary>What ToPipelineDataEvent@1, the controller and the scheduler send.</summary>
public class Sender(IBus bus, Settings settings)
{
    public async Task Send(Outgoing outgoing)
    {
        using var trace = Continue(outgoing.TraceParent);
        using var limit = new CancellationTokenSource(TimeSpan.FromSeconds(10));
        var message = new PipelineDataReceived
        {
            TenantId = settings.TenantId,
            DataFlowRtId = new(settings.DataFlowRtId),
            PipelineRtEntityId = Pipeline(outgoing.From),
            Value = outgoing.Value,
            TransactionStartedDateTime = outgoing.TransactionStarted ?? DateTime.UtcNow,
            ExternalReceivedDateTime = outgoing.ExternalReceived,
        };
        if (outgoing.Style == "topic")
        {
            var topic = await bus.GetSendEndpoint(new Uri($"exchange:{settings.Topic}?type=topic"));
            await topic.Send(message, context => context.SetRoutingKey(outgoing.To.ToLowerInvariant()), limit.Token);
        }
        else
        {
            var queue = await bus.GetSendEndpoint(new Uri($"queue:{settings.EventQueue(outgoing.To)}"));
            await queue.Send(message, limit.Token);
        }
    }

    public async Task<PipelineDataCommandResponse> Call(Outgoing outgoing)
    {
        using var trace = Continue(outgoing.TraceParent);
        var request = new PipelineDataCommandRequest(
            settings.TenantId, new(settings.DataFlowRtId), Pipeline(outgoing.From), outgoing.Value,
            outgoing.TransactionStarted ?? DateTime.UtcNow, outgoing.ExternalReceived);
        return await Request<PipelineDataCommandRequest, PipelineDataCommandResponse>(
            settings.Command(outgoing.To), request, outgoing.TimeoutSeconds);
    }

    /// <summary>Requests block their threads until the reply queue exists, so many first ones at once starve the pool.</summary>
    public void OpenReplyQueue() =>
        bus.ConnectConsumePipe(Pipe.Empty<ConsumeContext<PipelineDataCommandResponse>>()).Disconnect();

    public Task<ExecutePipelineResponse> Execute(Execution execution) =>
        Request<ExecutePipelineRequest, ExecutePipelineResponse>(
            settings.Execute(execution.To),
            new(settings.TenantId, execution.Input, execution.IsDryRun, execution.Caller, execution.CallerAccessToken),
            timeoutSeconds: 30);

    public async Task Tick(string to)
    {
        var queue = await bus.GetSendEndpoint(new Uri($"queue:{settings.Tick(to)}"));
        await queue.Send(new PipelineTriggerSchedule(settings.TenantId, Guid.NewGuid(), DateTime.UtcNow));
    }

    private async Task<TResponse> Request<TRequest, TResponse>(string exchange, TRequest request, double timeoutSeconds)
        where TRequest : class where TResponse : class
    {
        var address = new Uri($"exchange:{exchange}?temporary=true");
        var client = bus.CreateRequestClient<TRequest>(address, TimeSpan.FromSeconds(timeoutSeconds));
        return (await client.GetResponse<TResponse>(request)).Message;
    }

    private static EntityId Pipeline(string rtId) => new("System.Communication/Pipeline", new(rtId));

    private static Activity? Continue(string? traceParent) =>
        traceParent is null ? null : new Activity("pipeline").SetParentId(traceParent).Start();
}
