/** Node types of OctoMesh that need its repository, its services or a .NET library. */
const DOTNET_ONLY = new Set(
  `AggregateStreamData AnthropicAiQuery ApplyChanges ApplyDataPointMappings BackfillFromRtEntity BufferData
  BufferRetrievalNode BuildMappingTargets BuildSepaCreditTransfer CheckDuplicate ConvertToCsv
  CreateAssociationUpdate CreateFileSystemUpdate CreateUpdateInfo CreateZipArchive DeployPipeline
  DetectStreamDataGaps ExecuteCSharp ExportDataPointMappings FilterLatestUpdateInfo FromEmail
  FromMicrosoftGraph FromMicrosoftGraphEmail FromSendNotification FromSignal FromTeamsBot FromWatchRtEntity
  GenerateAndStoreReport GenerateDataPointMappings GetAssociationTargets GetFileSystemContent
  GetNotificationTemplate GetNumberRangeGapReport GetOrCreateRtEntitiesByType GetPipelineConfigByCkTypeId
  GetQueryById GetRtEntitiesById GetRtEntitiesByType GetRtEntitiesByWellKnownName GetStreamData
  GrafanaDeprovisionTenant GrafanaProvisionTenant ImportDataPointMappings ImportFromCamt053 ImportFromExcel
  LlmQuery MachineLearningAnomalyDetection McpToolCall MergePdf PdfOcrExtraction QueryResultToMarkdownTable
  RenderDataSheetPdf RenderDelimitedText RenderHtmlPdf ReplyToTeamsChannel RevealSecret
  SaveStreamDataInArchive SaveTimeRangeSeriesInArchive SaveTimeRangeStreamDataInArchive SendEMail
  SendMicrosoftGraphEmail SignalSender SimulateEnergyMeasurements StatisticalAnomalyDetection TeamsBotReply
  ToDiscord TransformPdf UpdateRtEntityIfNewer ValidateDataPointCoverage VerifyCaptcha WriteVerifiedCaller
  FromHttpRequest@2 UpdateRecordArrayItem@2`.split(/\s+/),
);
/** Other .NET adapters name their nodes after the system that they talk to. */
const OTHER_ADAPTER = /Modbus|Zenon|Sap(?![a-z])|Eda(?![a-z])|We[cC]lapp/;
const RETIRED = new Set(['PublishToDistributionEventHub', 'RetrieveFromMessage', 'SaveInTimeSeries']);

/** Why a type that OctoMesh knows, or knew, cannot run here. */
export function whyNotHere(type: string): string | undefined {
  const name = type.split('@')[0]!;
  if (RETIRED.has(name))
    return `${type} is from an older OctoMesh release, and current ones no longer have it.`;
  if (!DOTNET_ONLY.has(name) && !DOTNET_ONLY.has(type) && !OTHER_ADAPTER.test(name)) return undefined;
  return `${type} exists only on .NET. Leave this pipeline on a .NET adapter and chain to it with ToPipelineDataEvent@1.`;
}
