const words = (text: string): string[] => text.split(/\s+/);

/** Node types of OctoMesh that stay on .NET, each list with its reason. */
const REASONS: [reason: string, types: string[]][] = [
  [
    "It works on time-series archives, which the repository's public API does not offer",
    words(`AggregateStreamData BackfillFromRtEntity DetectStreamDataGaps GetStreamData
    SaveStreamDataInArchive SaveTimeRangeSeriesInArchive SaveTimeRangeStreamDataInArchive`),
  ],
  [
    "It prepares entities, with ids of its own, for a time-series archive, and the repository's public API offers neither",
    ['SimulateEnergyMeasurements', 'UpdateRtEntityIfNewer'],
  ],
  ["It follows the repository's change stream, which the public API does not offer", ['FromWatchRtEntity']],
  [
    "It buffers in a .NET adapter's own store; to bridge a lost link, this host has 'run --outbox'",
    ['BufferData', 'BufferRetrievalNode'],
  ],
  [
    'It needs a .NET library, or a service that this host does not talk to',
    words(`AnthropicAiQuery CreateFileSystemUpdate DeployPipeline ExecuteCSharp FromEmail FromMicrosoftGraph
    FromMicrosoftGraphEmail FromSendNotification FromSignal FromTeamsBot GenerateAndStoreReport
    GetFileSystemContent GetNotificationTemplate GetNumberRangeGapReport GrafanaDeprovisionTenant
    GrafanaProvisionTenant ImportFromExcel LlmQuery MachineLearningAnomalyDetection McpToolCall
    MergePdf PdfOcrExtraction RenderDataSheetPdf RenderHtmlPdf ReplyToTeamsChannel RevealSecret
    SendEMail SendMicrosoftGraphEmail SignalSender TeamsBotReply ToDiscord TransformPdf VerifyCaptcha
    WriteVerifiedCaller`),
  ],
  [
    'This host has no counterpart of it',
    words(`ApplyDataPointMappings BuildMappingTargets BuildSepaCreditTransfer ConvertToCsv
    CreateZipArchive ExportDataPointMappings GenerateDataPointMappings GetPipelineConfigByCkTypeId
    GetQueryById ImportDataPointMappings ImportFromCamt053 QueryResultToMarkdownTable
    RenderDelimitedText ValidateDataPointCoverage
    UpdateRecordArrayItem@2`),
  ],
];
/** Other .NET adapters name their nodes after the system that they talk to. */
const OTHER_ADAPTER = /Modbus|Zenon|Sap(?![a-z])|Eda(?![a-z])|We[cC]lapp|Dilos|Loxone|^GetProductionOrder/;
const RETIRED = new Set(['PublishToDistributionEventHub', 'RetrieveFromMessage', 'SaveInTimeSeries']);

/** Why a type that OctoMesh knows, or knew, cannot run here. */
export function whyNotHere(type: string): string | undefined {
  const name = type.split('@')[0]!;
  if (RETIRED.has(name))
    return `${type} is from an older OctoMesh release, and current ones no longer have it.`;
  const reason = OTHER_ADAPTER.test(name)
    ? "It belongs to the adapter for another vendor's system"
    : REASONS.find(([, types]) => types.includes(name) || types.includes(type))?.[0];
  return (
    reason &&
    `${type} exists only on .NET. ${reason}. Leave this pipeline on a .NET adapter and chain to it with ToPipelineDataEvent@1.`
  );
}
