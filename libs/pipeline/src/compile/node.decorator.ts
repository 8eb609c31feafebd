import { Injectable } from '@nestjs/common';
import type { NodeOptions } from '../options/common-options';
import type { OptionsClass } from '../options/option.decorator';
import type { TableStep } from '../document/table';
import type { DataContext } from '../run/data-context';
import type { NodeScope } from './node-scope';

/** A compiled node. One that does no I/O returns nothing and costs no promise. It throws to fail the run. */
export interface Step {
  (context: DataContext): void | Promise<void>;
  /** Where the document is a record: the same work for many records at once. */
  readonly overTable?: TableStep;
  /** Of a list of nodes, whose `overTable` is that of the first ones: counts the records that have passed those. */
  readonly countPassed?: (records: number) => void;
  /** The nodes of the list after those, if there are any. */
  readonly rest?: Step;
}

export const doNothing: Step = () => {};

export interface NodeDefinition {
  /** `Name@Version` */
  readonly type: string;
  readonly kind?: 'trigger' | 'transformation';
  /** Markdown for the node reference. The first sentence stands alone in lists. */
  readonly summary: string;
  readonly options: OptionsClass<NodeOptions>;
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

export interface NodeProvider<Options extends NodeOptions, Compiled> {
  /** Called once, at load, with valid options. It opens nothing: `validate` calls it too. */
  compile(options: Options, scope: NodeScope<Options>): Compiled;
}

export type Transformation<Options extends NodeOptions> = NodeProvider<Options, Step>;

// A registered symbol, so that a node is found even if it was built against another copy of this library.
const DEFINITION = Symbol.for('dataflow-host.node');

/** Makes a class an injectable provider that pipelines can use by its `type`. */
export function PipelineNode(definition: NodeDefinition): ClassDecorator {
  return (target) => {
    Object.defineProperty(target, DEFINITION, { value: { kind: 'transformation', ...definition } });
    Injectable()(target);
  };
}

export function definitionOf(provider: unknown): NodeDefinition | undefined {
  return (provider as { constructor?: { [DEFINITION]?: NodeDefinition } } | null)?.constructor?.[DEFINITION];
}
