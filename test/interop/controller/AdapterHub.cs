using System.Text.Json;
using Microsoft.AspNetCore.SignalR;

namespace Controller;

/// <summary>Behaves as OctoMesh's communication controller is known to, its awkward ways included.</summary>
public class AdapterHub(Settings settings, Tenant tenant) : Hub<IAdapter>
{
    /// <summary>Every refusal comes here, after the handshake.</summary>
    public override Task OnConnectedAsync()
    {
        var request = Context.GetHttpContext()!.Request;
        var adapter = new EntityId($"{request.Headers["adapter-ckTypeId"]}", $"{request.Headers["adapter-rtId"]}");
        if (!Identity.IsValid($"{request.Headers.Authorization}", $"{request.RouteValues["tenantId"]}"))
        {
            Context.Abort();
            return Task.CompletedTask;
        }
        lock (tenant)
        {
            if (tenant.IsUpdating) throw new HubException("The tenant is being updated");
            if (adapter != tenant.Configuration.AdapterRtEntityId)
                throw new InvalidOperationException($"The adapter '{adapter.RtId}' does not exist");
            Context.Items["accepted"] = true;
            tenant.Connection = Context.ConnectionId;
            tenant.AdapterState = "Online";
            tenant.MostConnections = Math.Max(tenant.MostConnections, ++tenant.OpenConnections);
        }
        return Task.CompletedTask;
    }

    public override Task OnDisconnectedAsync(Exception? exception)
    {
        if (!Context.Items.ContainsKey("accepted")) return Task.CompletedTask;
        lock (tenant)
        {
            tenant.OpenConnections--;
            foreach (var execution in tenant.ExecutionsThatAre(ExecutionStatus.Running))
                execution.Status = ExecutionStatus.Interrupted;
            if (tenant.Connection != Context.ConnectionId) return Task.CompletedTask;
            tenant.Connection = null;
            if (tenant.AdapterState != "Unregistered") tenant.Forget("Offline");
        }
        return Task.CompletedTask;
    }

    public async Task<Configuration> RegisterAdapterWithSchemaAsync(EntityId _, Descriptor[] nodes, string schema)
    {
        if (!Context.Items.ContainsKey("accepted")) throw new OperationCanceledException();
        foreach (var json in nodes.Select(node => node.ConfigurationSchemaJson).Append(schema)) RequireJson(json);
        Configuration configuration;
        lock (tenant)
        {
            if (tenant.IsUpdating) throw new HubException("The tenant is being updated");
            (tenant.Descriptors, tenant.Schema, configuration) = (nodes, schema, tenant.Configuration);
            tenant.Registrations++;
        }
        if (configuration.Pipelines.Length > 0)
            await Clients.Caller.AdapterConfigurationUpdatedAsync(settings.TenantId, configuration);
        await Clients.Caller.CkModelChangedAsync("another-tenant");
        return configuration;
    }

    public void UnRegisterAdapterAsync(EntityId _)
    {
        lock (tenant) if (tenant.Connection == Context.ConnectionId) tenant.Forget("Unregistered");
    }

    public void SendDeploymentUpdateResultAsync(EntityId _, DeploymentResult result)
    {
        lock (tenant) tenant.Accept(result);
    }

    public void ReportExecutionStartAsync(ExecutionStart start)
    {
        lock (tenant)
            if (!tenant.Executions.TryAdd(start.ExecutionId, new Execution(start))) tenant.RepeatedStarts++;
    }

    public void ReportExecutionEndAsync(ExecutionEnd end) => End(end, _ => true);

    public void ReportInterruptedExecutionResultAsync(ExecutionEnd end) =>
        End(end, execution => execution.Status == ExecutionStatus.Interrupted);

    public string[] GetInterruptedExecutionIdsAsync()
    {
        lock (tenant) return [.. tenant.ExecutionsThatAre(ExecutionStatus.Interrupted).Select(e => e.Start.ExecutionId)];
    }

    public int FailOrphanedExecutionsAsync(DateTime startedBefore)
    {
        lock (tenant)
        {
            var orphans = tenant.ExecutionsThatAre(ExecutionStatus.Running, ExecutionStatus.Interrupted)
                .Where(execution => execution.Start.StartedAt < startedBefore).ToList();
            foreach (var orphan in orphans) orphan.Status = ExecutionStatus.Failed;
            return orphans.Count;
        }
    }

    public void SendDebugDataAsync(EntityId _, Guid executionId, DebugPoint point)
    {
        foreach (var json in new[] { point.Input, point.Output, point.DryRunIntent }) RequireJson(json);
        lock (tenant)
            if (tenant.Executions.TryGetValue($"{executionId}", out var execution)) execution.Points[point.NodeId] = point;
    }

    public void ReportAdapterMetricsAsync(Sample sample)
    {
        lock (tenant) tenant.Samples.Add(sample);
    }

    public void ReportPipelineStatusAsync(StatusLine line)
    {
        lock (tenant) tenant.StatusLines.Add(line);
    }

    public void EnsurePipelineWorkloadRunningAsync(EntityId pipeline)
    {
        lock (tenant) tenant.Woken.Add(pipeline.RtId);
    }

    /// <summary>An end without a start is dropped.</summary>
    private void End(ExecutionEnd end, Func<Execution, bool> applies)
    {
        lock (tenant)
            if (tenant.Executions.TryGetValue(end.ExecutionId, out var execution) && applies(execution))
                (execution.Status, execution.End) = (end.Status, end);
    }

    private void RequireJson(string? text)
    {
        try
        {
            if (text is not null) JsonDocument.Parse(text, new() { MaxDepth = 1000 }).Dispose();
        }
        catch (JsonException error)
        {
            lock (tenant) tenant.Faults.Add($"Not JSON: {error.Message}");
            throw;
        }
    }
}
