import {
  type CatalogEntry,
  compileWriter,
  DataError,
  type NodeInfo,
  type NodeOptions,
  type Step,
  TargetOptions,
  TargetPath,
} from '@dataflow-host/pipeline';
import type { StandIns } from './stand-ins';

/** These read from their server even in a dry run. */
const REACHES_SERVER = /^Sftp/;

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
  const hasResult = options instanceof TargetOptions;
  return (context) => {
    const standIns = context.run.outside as StandIns;
    const stub = standIns.stubFor(node);
    if (!stub) {
      if (!REACHES_SERVER.test(node.type)) return step(context);
      if (hasResult) throw standIns.lacking(`${node.label} would read from a server. Stub it under 'nodes'.`);
    } else if (stub.error !== undefined) throw new DataError('NODE_FAILED', stub.error);
    else if (stub.result === undefined) return;
    else if (hasResult) compileWriter(options)(context, stub.result);
    else context.set(TargetPath.root, stub.result);
  };
}
