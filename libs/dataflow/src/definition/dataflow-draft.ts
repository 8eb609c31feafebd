import type { Place, Problems, Yaml } from '@dataflow-host/pipeline';
import type { PipelineDefinition } from './dataflow-definition';
import type { Environment } from './environment';

/** What a DataFlow file or an ImportRt file says, before anything is compiled or cross-checked. */
export interface DataflowDraft {
  readonly tenantId: string;
  readonly rtId: string;
  readonly name: string;
  readonly place: Place;
  readonly pipelines: PipelineDraft[];
}

export interface PipelineDraft extends Pick<
  PipelineDefinition,
  'name' | 'place' | 'placement' | 'concurrency' | 'events' | 'schedules'
> {
  readonly rtId: string;
  /** The pipeline's own YAML, if it is known and could be parsed. */
  readonly yaml?: Yaml;
  readonly baseDir: string;
  readonly configurations: ReadonlyMap<string, Yaml>;
  readonly errorPipeline?: { readonly nameOrRtId: string; readonly place: Place };
}

export interface LoadSettings {
  readonly environment: Environment;
  /** For files that name no tenant. */
  readonly tenantId: string;
  /** Of an ImportRt file's pipelines, run those that this adapter executes. */
  readonly adapterRtId?: string;
  /** Names or rtIds of the pipelines to run; the others count as run elsewhere. Empty: only read the layout. */
  readonly only?: readonly string[];
}

export interface DraftContext extends LoadSettings {
  readonly problems: Problems;
}
