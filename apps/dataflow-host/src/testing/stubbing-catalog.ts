import {
  type CatalogEntry,
  compileWriter,
  DataError,
  type NodeInfo,
  type NodeOptions,
  Path,
  type Step,
  TargetOptions,
  TargetPath,
  type Writer,
} from '@dataflow-host/pipeline';
import type { StandIns } from './stand-ins';

const optionsByTrigger = new WeakMap<NodeInfo, NodeOptions>();

/** For a trigger that was compiled from a `stubbingCatalog`. */
export function optionsOfTrigger(node: NodeInfo): NodeOptions | undefined {
  return optionsByTrigger.get(node);
}

/** The same nodes, each of which tells the running test what it is given, and gives way to a stub if there is one. */
export function stubbingCatalog(entries: ReadonlyMap<string, CatalogEntry>): Map<string, CatalogEntry> {
  const catalog = new Map(entries);
  for (const [type, entry] of entries) {
    catalog.set(type, {
      ...entry,
      provider: {
        compile(options, scope) {
          const compiled = entry.provider.compile(options, scope);
          if (entry.definition.kind !== 'trigger') return stubbable(compiled as Step, options, scope.node);
          optionsByTrigger.set(scope.node, options);
          return compiled;
        },
      },
    });
  }
  return catalog;
}

function stubbable(step: Step, options: NodeOptions & { path?: unknown }, node: NodeInfo): Step {
  const write = writerOf(options);
  const path = options.path instanceof Path ? options.path : Path.root;
  return (context) => {
    const standIns = context.run.outside as StandIns;
    // A node within ProcessRecords@1 takes the record itself where its path finds nothing.
    standIns.visits.push({ node, input: context.read(path) ?? context.root });
    const stub = standIns.stubFor(node);
    if (!stub && node.definition.readsFromServer)
      throw standIns.lacking(`${node.label} would read from a server. Stub it under 'nodes'.`);
    if (!stub) return step(context);
    if (stub.error !== undefined)
      throw new DataError('NODE_FAILED', stub.error, { isTransient: stub.transient });
    if (stub.result !== undefined) write(context, stub.result);
  };
}

function writerOf(options: NodeOptions & { targetPath?: unknown }): Writer {
  if (options instanceof TargetOptions) return compileWriter(options);
  const target = options.targetPath instanceof TargetPath ? options.targetPath : TargetPath.root;
  return (context, result) => context.set(target, result);
}
