import { ignore, pause } from '@dataflow-host/common';
import { type Source, sourceOf, type TriggerHost } from '@dataflow-host/dataflow';
import { type NodeInfo } from '@dataflow-host/pipeline';
import { type FileWork, withSharedLease } from '../memory/shared-lease';
import type { Folder } from './folder';
import { FolderScanner } from './folder-scanner';
import type { ReadingOptions } from './reading.options';
import { ATTEMPTS_WHEN_ONCE, outlastStateOutage, retryDelayMs, type Shift } from './shift';

const ATTENTION_BACKOFF_MS = 60_000;
const SHORTEST_PAUSE_MS = 10;

/** The trigger behind FromDirectory and FromSftp. */
export function fileSource(
  folderOf: (stopped: AbortSignal) => Folder,
  options: ReadingOptions,
  node: NodeInfo,
): Source {
  return (host: TriggerHost) => {
    let finish: (watching: Promise<void>) => void = ignore;
    const drained = host.isOnce ? new Promise<void>((resolve) => (finish = resolve)) : undefined;

    const work: FileWork = ({ stopped, lost }, loadMemory) => {
      const watching = outlastStateOutage({ host, node, stopped }, loadMemory)
        .then((memory) => watch({ host, node, folder: folderOf(stopped), options, memory, stopped, lost }))
        // Whatever was wrong is now the concern of the replica that takes over.
        .finally(() => stopped.aborted && (node.outage = undefined));
      // After a lost lease, `--once` goes on when it has the lease again.
      const end = (): void => finish(watching);
      watching.then(end, () => lost.aborted || end());
      return watching;
    };
    const type = node.type.split('@')[0]!.toLowerCase();
    return sourceOf([withSharedLease(host, type, folderOf(AbortSignal.abort()).key, work)], drained);
  };
}

async function watch(shift: Shift): Promise<void> {
  const { host, node, options, stopped } = shift;
  const scanner = new FolderScanner(shift);
  try {
    for (let failures = 0; !stopped.aborted;) {
      const confirmedBefore = scanner.confirmedFiles;
      const { dueAt, outage, needsAttention } = await scanner.scan();
      if (stopped.aborted) break;
      node.reportOutage(outage);
      if (outage === undefined || scanner.confirmedFiles > confirmedBefore) failures = 0;
      if (outage !== undefined) failures++;
      if (host.isOnce && (needsAttention || failures >= ATTEMPTS_WHEN_ONCE))
        throw new Error(`${node.label}: ${outage}`);
      if (host.isOnce && failures === 0 && dueAt === undefined) return;

      let pauseMs = Math.min(options.pollSeconds * 1000, (dueAt ?? Infinity) - Date.now());
      if (failures > 0) pauseMs = retryDelayMs(failures);
      if (needsAttention) pauseMs = ATTENTION_BACKOFF_MS;
      await pause(Math.max(pauseMs, SHORTEST_PAUSE_MS), stopped);
    }
  } finally {
    scanner.close();
    if (stopped.aborted) node.problems.clear();
  }
  if (host.isOnce) throw new Error(`${node.label} was stopped before it had read all files`);
}
