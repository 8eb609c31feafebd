import {
  type CatalogEntry,
  compileWriter,
  DataError,
  type NodeInfo,
  type NodeOptions,
  type Step,
  TargetOptions,
  TargetPath,
  type Writer,
} from '@dataflow-host/pipeline';
import type { StandIns } from './stand-ins';

/** The same nodes, each of which gives way to a stub if the running test has one for it. */
export function stubbingCatalog(entries: ReadonlyMap<string, CatalogEntry>): Map<string, CatalogEntry> {
  const catalog = new Map(entries);
  for (const [type, entry] of entries) {
    if (entry.definition.kind === 'trigger') continue;
    catalog.set(type, {
      ...entry,
      provider: {
        compile: (options, scope) =>
          stubbable(entry.provider.compile(options, scope) as Step, options, scope.node),
      },
    });
  }
  return catalog;
}

function stubbable(step: Step, options: NodeOptions, node: NodeInfo): Step {
  const write: Writer =
    options instanceof TargetOptions
      ? compileWriter(options)
      : (context, result) => context.set(TargetPath.root, result);
  return (context) => {
    const standIns = context.run.outside as StandIns;
    const stub = standIns.stubFor(node);
    if (!stub && node.definition.readsFromServer)
      throw standIns.lacking(`${node.label} would read from a server. Stub it under 'nodes'.`);
    if (!stub) return step(context);
    if (stub.error !== undefined) throw new DataError('NODE_FAILED', stub.error);
    if (stub.result !== undefined) write(context, stub.result);
  };
}
