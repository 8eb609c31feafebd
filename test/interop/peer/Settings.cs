namespace Peer;

/// <summary>The first line of input. Without an instance prefix the peer is a plain MassTransit service.</summary>
public record Settings(Uri Url, string? InstancePrefix, string TenantId, string DataFlowRtId, int[] RetryMs, bool Trace)
{
    public string Topic => Name($"octo::com::dataflow-{TenantId}-{DataFlowRtId}");

    public string Subscription(string id) => $"{Topic}-{id.ToLowerInvariant()}-{Guid.NewGuid():N}";

    public string EventQueue(string id) => Name($"octo::com::pipeline-data-event-{TenantId}-{id}");

    public string Command(string id) => Name($"pipelinedatacommand-{TenantId}-dataflow-{DataFlowRtId}-pipeline-{id}");

    public string Execute(string id) => Name($"octo::com-controller::execute-pipeline-{TenantId}-pipeline-{id}");

    public string Tick(string id) => Name($"octo::bot::pipeline-trigger-{TenantId}-{id}");

    private string Name(string name) => $"{InstancePrefix}-{name}".ToLowerInvariant();
}
