export * from './definition/cron-expression';
export * from './definition/dataflow-definition';
export type { DataflowText, LoadSettings } from './definition/dataflow-draft';
export { DataflowFile, NAME_PART } from './definition/dataflow-file';
export * from './definition/dataflow-graph';
export * from './definition/dataflow-loader';
export { checkDataflows } from './definition/check-dataflow';
export { findPipeline, requirePipeline } from './definition/find-pipeline';
export * from './definition/environment';
export * from './definition/yaml-files';
export { loadDeployment, type LoadedDeployment } from './deployment/load-deployment';
export * from './host-settings';
export * from './hosting.module';
export * from './supervision/dataflow-host';
export * from './run/replay-input';
export type { PipelineResult } from './supervision/dataflow-supervisor';
export * from './supervision/pipeline-supervisor';
export {
  type Activity,
  activityOf,
  type DataflowSnapshot,
  type PipelineSnapshot,
} from './supervision/snapshot';
export * from './sources/file-deployer';
export type { RunListener, StartedRun } from './run/run-monitor';
export * from './run/pipeline-counters';
export { answerOf } from './run/caller-answer';
export * from './run/slots';
export * from './trigger';
export * from './loader.module';
export * from './monitoring';
export * from './usage.error';
export * from './run/log-fields';
export * from './fleet';
export * from './definition/event-policy';
