import { Injectable } from '@nestjs/common';
import type { NodeOptions } from '../options/common-options';
import type { OptionsClass } from '../options/option.decorator';
import type { NodeTraits } from '../run/node-traits';
import type { Step } from '../run/step';
import type { NodeScope } from './node-scope';

export interface NodeDefinition extends NodeTraits {
  /** Markdown for the node reference. The first sentence stands alone in lists. */
  readonly summary: string;
  readonly options: OptionsClass<NodeOptions>;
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
