namespace Controller;

public record Settings(
    int Port, string TenantId, string ClientId, string ClientSecret, int TokenSeconds, Configuration Configuration,
    string? CertFile = null, string? KeyFile = null);

public class Execution(ExecutionStart start)
{
    public ExecutionStart Start => start;
    public ExecutionStatus Status { get; set; }
    public ExecutionEnd? End { get; set; }
    public Dictionary<string, DebugPoint> Points { get; } = [];
}

/// <summary>One tenant with one adapter: all that the controller knows. Whoever uses it locks it.</summary>
public class Tenant(Settings settings)
{
    public Configuration Configuration { get; set; } = settings.Configuration;
    /// <summary>The newest connection, which gets every push.</summary>
    public string? Connection { get; set; }
    public string AdapterState { get; set; } = "Offline";
    public Dictionary<string, string> PipelineStates { get; } = [];
    public bool IsUpdating { get; set; }
    public int OpenConnections { get; set; }
    public int MostConnections { get; set; }
    public int Registrations { get; set; }
    public int RepeatedStarts { get; set; }
    public int Tokens { get; set; }
    public List<DeploymentResult> Results { get; } = [];
    public Dictionary<string, Execution> Executions { get; } = [];
    public List<StatusLine> StatusLines { get; } = [];
    public List<Sample> Samples { get; } = [];
    public List<string> Woken { get; } = [];
    /// <summary>Calls that did not bind, or that a controller would drop.</summary>
    public List<string> Faults { get; } = [];

    internal Descriptor[] Descriptors { get; set; } = [];
    internal string? Schema { get; set; }

    public void Forget(string adapterState)
    {
        AdapterState = adapterState;
        foreach (var id in PipelineStates.Keys) PipelineStates[id] = "Pending";
    }

    public void Accept(DeploymentResult result)
    {
        Results.Add(result);
        AdapterState = result.IsSuccess ? "Configured" : "Error";
        var failed = (result.ErrorMessages ?? []).Select(error => error.PipelineRtEntityId?.RtId).ToHashSet();
        PipelineStates.Clear();
        foreach (var id in Configuration.Pipelines.Select(pipeline => pipeline.PipelineRtEntityId.RtId))
            PipelineStates[id] = failed.Contains(id) ? "Error" : "Deployed";
    }

    internal IEnumerable<Execution> ExecutionsThatAre(params ExecutionStatus[] statuses) =>
        Executions.Values.Where(execution => statuses.Contains(execution.Status));
}
