namespace Controller;

// What travels over the hub. Binding is strict: a member without a default must be there, and no other may be.

public record EntityId(string CkTypeId, string RtId);

public record Configuration(EntityId AdapterRtEntityId, string? AdapterConfiguration, Pipeline[] Pipelines);

public record Pipeline(
    string DataFlowRtId, EntityId PipelineRtEntityId, bool IsDebuggingEnabled, string? NodeConfiguration,
    NamedConfiguration[] Configurations);

public record NamedConfiguration(
    string ConfigurationRtId, string ConfigurationTypeId, string ConfigurationName, string ConfigurationValue);

public record Descriptor(
    string NodeName, int Version, string Category, bool IsTrigger, bool SupportsChildren,
    string ConfigurationSchemaJson, bool RequiresRunningProcess = false);

public enum ErrorCategory { Uncategorized, Initialization, Deserialization, Trigger }

public record DeploymentError(
    ErrorCategory ErrorCategory, string ErrorMessage, string? DataFlowRtId = null, EntityId? PipelineRtEntityId = null);

public record DeploymentResult(bool IsSuccess, DeploymentError[]? ErrorMessages = null);

public enum TriggerType { Manual, Scheduled, Event, Startup }

public enum ExecutionStatus { Running, Completed, Failed, Interrupted, Cancelled }

public enum FailureKind { Failed, OutcomeUnknown }

public record ExecutionStart(
    string ExecutionId, EntityId PipelineRtEntityId, TriggerType TriggerType, DateTime StartedAt);

public record ExecutionEnd(
    string ExecutionId, ExecutionStatus Status, DateTime CompletedAt, int DurationMs,
    string? ErrorMessage = null, string? OutputData = null, FailureKind? FailureKind = null);

public enum Severity { Debug, Information, Warning, Error }

public record DebugMessage(
    Severity Severity, string NodeId, string NodePath, string Message, DateTime DateTime,
    string? ExceptionMessage = null);

public record DebugPoint(
    string NodeId, string NodePath, uint SequenceNumber, string? Description = null, string? Input = null,
    string? Output = null, DebugMessage[]? Messages = null, string? DryRunIntent = null,
    string? DryRunNodeTypeName = null, string[]? RedactedPaths = null);

public record Sample(
    EntityId AdapterRtEntityId, DateTime Timestamp, double CpuPercent, long WorkingSetBytes, long GcHeapBytes,
    int ThreadCount);

public record StatusLine(EntityId PipelineRtEntityId, string Message, bool IsError, DateTime TimestampUtc);

public interface IAdapter
{
    Task AdapterConfigurationUpdatedAsync(string tenantId, Configuration configuration);
    Task PreUpdateTenantAsync(string tenantId);
    Task CkModelChangedAsync(string tenantId);
}
