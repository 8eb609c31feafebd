import type { DataflowDefinition } from './dataflow-definition';

/** Where the host gets its DataFlows. They may change while it runs. */
export abstract class DataflowSource {
  /** The DataFlows as they are now. Throws if they do not load. */
  abstract load(): Promise<readonly DataflowDefinition[]> | readonly DataflowDefinition[];
  /** Calls `changed` whenever a new `load` may give something else, until the returned function is called. */
  abstract watch(changed: () => void): () => void;
}
