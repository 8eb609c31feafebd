// The package's public face. What is named here must keep working in later releases.
import 'reflect-metadata';

// Embedding
export type { DataflowOptions } from './dataflow-options';
export { DataflowModule } from './dataflow.module';
export { Dataflows } from './dataflows.service';
export { LoadError } from '@dataflow-host/pipeline';

// Endpoints for an embedding app
export { DataflowApiModule } from '../http/api/api.module';
export { DataflowConsoleModule } from '../http/console/console.module';
export { DataflowHealthIndicator } from '../http/health/dataflow.health';
export { DataflowHealthModule } from '../http/health/health.module';
export { DataflowMetricsModule } from '../http/metrics/metrics.module';

// Nodes and their options
export {
  compileWriter,
  type DataContext,
  DataError,
  type NodeDefinition,
  NodeOptions,
  type NodeScope,
  Option,
  outlastOutage,
  type Path,
  PathOptions,
  PathTargetOptions,
  PipelineNode,
  type Run,
  type Step,
  TargetOptions,
  type TargetPath,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
export {
  type RunningSource,
  type RunRequest,
  type Source,
  sourceOf,
  type Trigger,
  type TriggerHost,
} from '@dataflow-host/dataflow';
export { HandBackError } from '@dataflow-host/common';

// Connectors
export {
  type ClientLife,
  type Connection,
  Connector,
  type Feed,
  type PendingRecord,
  RecordOptions,
  type RecordReader,
  recordSink,
  recordSource,
} from '@dataflow-host/nodes';

// Documents
export {
  describeJson,
  fromPlain,
  type Json,
  JsonArray,
  JsonNumber,
  JsonObject,
  parseJson,
  stringifyJson,
  toPlain,
} from '@dataflow-host/pipeline';
