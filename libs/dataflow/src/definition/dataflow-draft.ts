import type { HubOptions } from '@dataflow-host/event-hub';
import type { Place, Yaml } from '@dataflow-host/pipeline';
import type { PipelineDefinition } from './dataflow-definition';
import type { Environment, ExpansionContext } from './environment';

/** What a DataFlow file or an ImportRt file says, before anything is compiled or cross-checked. */
export interface DataflowDraft {
  readonly tenantId: string;
  readonly rtId: string;
  readonly name: string;
  readonly place: Place;
  /** The name of a configuration. */
  readonly store?: string;
  readonly pipelines: PipelineDraft[];
}

export interface PipelineDraft extends Pick<
  PipelineDefinition,
  | 'name'
  | 'place'
  | 'placement'
  | 'isUnlisted'
  | 'concurrency'
  | 'redelivery'
  | 'orderBy'
  | 'partitions'
  | 'businessKey'
  | 'events'
  | 'schedules'
> {
  readonly rtId: string;
  /** The pipeline's own YAML, if it is known and could be parsed. */
  readonly yaml?: Yaml;
  readonly baseDir: string;
  readonly configurations: ReadonlyMap<string, Yaml>;
  readonly errorPipeline?: { readonly nameOrRtId: string; readonly place: Place };
}

/** The content of a DataFlow file or an ImportRt file. */
export interface DataflowText {
  /** Names it in messages. Relative paths in the text start from this name's folder. */
  readonly file: string;
  readonly text: string;
}

export interface LoadSettings extends Pick<HubOptions, 'broker' | 'outboxBytes'> {
  readonly environment: Environment;
  /** DataFlows that come as text, beside those in files. */
  readonly texts?: readonly DataflowText[];
  /** For files that name no tenant. */
  readonly tenantId: string;
  /** Of an ImportRt file's pipelines, run those that this adapter executes. */
  readonly adapterRtId?: string;
  /** Names or rtIds of the pipelines to run; the others count as run elsewhere. Empty: only read the layout. */
  readonly only?: readonly string[];
  /** Settings that need longer are warned of. */
  readonly runTimeoutSeconds?: number;
}

export type DraftContext = LoadSettings & ExpansionContext;
