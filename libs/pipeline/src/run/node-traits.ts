/** What holds for every use of a node type. */
export interface NodeTraits {
  /** `Name@Version` */
  readonly type: string;
  readonly kind?: 'trigger' | 'transformation';
  /** A .NET adapter does not have the node. */
  readonly hostOnly?: boolean;
  /** The node keeps `scope.node.counts` itself, in records. Others count one per execution. */
  readonly countsRecords?: boolean;
  /** Its `transformations` run every time, so a send among them is unconditional. */
  readonly alwaysRunsBody?: boolean;
  /** Even a dry run reads from a server, and not through `run.outside`. So a pipeline test must stub the node. */
  readonly readsFromServer?: boolean;
  /** It writes to something that can be down, and so has an entry in the health report. */
  readonly isSink?: boolean;
  /** A sink that uses `context.effects` itself. Any other counts as having acted once it has run. */
  readonly reportsEffects?: boolean;
  /** It writes configurations into the document, so their secrets are kept out of what HTTP callers get. */
  readonly revealsConfigurations?: boolean;
}
