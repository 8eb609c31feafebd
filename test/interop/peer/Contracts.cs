// Namespaces and type names are part of the wire format: MassTransit builds its URNs from them.
using System.Text.Json;
using System.Text.Json.Serialization;
using System.Text.RegularExpressions;

namespace Meshmakers.Octo.Communication.Contracts.MessageObjects
{
    public record PipelineData
    {
        public string TenantId { get; init; } = "";
        public ObjectId DataFlowRtId { get; init; }
        public EntityId PipelineRtEntityId { get; init; }
        public string? Value { get; init; }
        public DateTime TransactionStartedDateTime { get; init; }
    }

    public record PipelineDataReceived : PipelineData
    {
        public DateTime? ExternalReceivedDateTime { get; init; }
    }

    public record PipelineDataCommandRequest(
        string TenantId, ObjectId DataFlowRtId, EntityId PipelineRtEntityId, string? Value,
        DateTime TransactionStartedDateTime, DateTime? ExternalReceivedDateTime);

    public record PipelineDataCommandResponse(bool Success, string? Result, string? ErrorMessage);

    public record ExecutePipelineRequest(
        string TenantId, string? PipelineInput, bool IsDryRun, Caller? Caller, string? CallerAccessToken);

    public record Caller(string SubjectId, string TenantId, string? Email, string? Name, string[] Roles, int TrustLevel);

    public record ExecutePipelineResponse(
        bool IsSuccessStartingExecution, string? ErrorMessage, Guid? PipelineExecutionId, DateTime? ExecutionStartTime);

    // The id types refuse what an adapter refuses, so that a sloppy sender fails here too.
    public readonly record struct EntityId(string CkTypeId, ObjectId RtId) : IJsonOnDeserialized
    {
        public void OnDeserialized()
        {
            if (CkTypeId?.Contains('/') != true) throw new JsonException($"'{CkTypeId}' is no type id");
        }
    }

    [JsonConverter(typeof(ObjectIdConverter))]
    public readonly record struct ObjectId(string Text);

    public partial class ObjectIdConverter : JsonConverter<ObjectId>
    {
        [GeneratedRegex("^([0-9a-fA-F]{24})?$")]
        private static partial Regex Form();

        public override ObjectId Read(ref Utf8JsonReader reader, Type type, JsonSerializerOptions options) =>
            reader.GetString() is { } text && Form().IsMatch(text) ? new(text) : throw new JsonException("No object id");

        public override void Write(Utf8JsonWriter writer, ObjectId id, JsonSerializerOptions options) =>
            writer.WriteStringValue(id.Text);
    }
}

namespace Meshmakers.Octo.Services.Contracts.DistributionEventHub.Messages
{
    public record EventBase(Guid CorrelationId, DateTime Timestamp);

    public record PipelineTriggerSchedule(string TenantId, Guid CorrelationId, DateTime Timestamp)
        : EventBase(CorrelationId, Timestamp);
}

// An ordinary service's contracts, which know nothing of OctoMesh.
namespace Shop.Contracts
{
    public record OrderPlaced(string OrderId, decimal Total);

    public record GetQuote(string Sku, int Quantity);

    public record Quote(string Sku, decimal Total);
}
