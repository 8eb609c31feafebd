import type { Json } from '../document/json';
import { JsonObject } from '../document/json-object';
import { DataContext } from '../run/data-context';
import { ListStop } from '../run/list-stop';
import type { Run } from '../run/run';
import type { NodeInfo } from '../run/node-info';
import type { Step } from '../run/step';
import type { Link } from './node-scope';

export interface CompiledTrigger {
  readonly node: NodeInfo;
  /** What the trigger's `compile` returned; whoever hosts the pipeline knows how to start it. */
  readonly source: unknown;
}

export class CompiledPipeline {
  constructor(
    readonly triggers: readonly CompiledTrigger[],
    /** The top-level transformations. */
    readonly nodes: readonly NodeInfo[],
    private readonly body: Step | undefined,
    readonly links: readonly Link[],
  ) {}

  /** Triggers, then transformations at every depth, in written order. */
  get allNodes(): NodeInfo[] {
    return [...this.triggers.map(({ node }) => node), ...this.nodes].flatMap((node) => node.flatten());
  }

  /** Runs the nodes and gives the final document. Sends may still be under way: see `Run.settle`. */
  transform(input: Json, run: Run): Json | Promise<Json> {
    if (!this.body) return null;
    const context = new DataContext(run, input ?? JsonObject.empty);
    context.isWholeDocument = true;
    context.input = input;
    context.effects = run.outside.effects;
    const waiting = this.body(context);
    if (!waiting) return resultOf(context);
    return waiting.then(
      () => resultOf(context),
      (error) => {
        if (error instanceof ListStop) return resultOf(context);
        throw error;
      },
    );
  }

  /** A whole run: the nodes, then their sends. */
  async execute(input: Json, run: Run): Promise<Json> {
    try {
      return await this.transform(input, run);
    } finally {
      await run.settle();
    }
  }

  /** This pipeline's transformations behind triggers that are running already. */
  withTriggersOf(running: CompiledPipeline): CompiledPipeline {
    return new CompiledPipeline(running.triggers, this.nodes, this.body, this.links);
  }

  /** Releases what the nodes hold, except for those that `others` share. */
  async close(others: readonly CompiledPipeline[] = []): Promise<void> {
    const kept = new Set(others.flatMap(({ allNodes }) => allNodes));
    const closers = this.allNodes.flatMap((node) => (kept.has(node) ? [] : node.closers));
    await Promise.all(closers.map(async (close) => close()));
  }
}

function resultOf({ run, root }: DataContext): Json {
  if (run.lateFailure) throw run.lateFailure;
  return root;
}
