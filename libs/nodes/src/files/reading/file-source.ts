import { ignore, messageOf, pause } from '@dataflow-host/common';
import { type Source, sourceOf } from '@dataflow-host/dataflow';
import { type NodeInfo } from '@dataflow-host/pipeline';
import { FileMemory } from './file-memory';
import type { Shift } from './file-reader';
import type { Folder } from './folder';
import { FolderScanner, type ScanResult } from './folder-scanner';
import type { ReadingOptions } from './reading.options';

const FIRST_BACKOFF_MS = 250;
const LONGEST_BACKOFF_MS = 5000;
const ATTENTION_BACKOFF_MS = 60_000;
/** `--once` gives up on a source after this many failures with no progress between them. */
const ATTEMPTS_WHEN_ONCE = 4;

/** The trigger behind FromDirectory and FromSftp. */
export function fileSource(
  folderOf: (stopped: AbortSignal) => Folder,
  options: ReadingOptions,
  node: NodeInfo,
): Source {
  return (host) => {
    let finish: (watching: Promise<void>) => void;
    const drained = host.isOnce ? new Promise<void>((resolve) => (finish = resolve)) : undefined;

    const lease = host.exclusively(async (stopped, state) => {
      const watching = FileMemory.load(state).then(
        (memory) => watch({ host, node, folder: folderOf(stopped), options, memory, stopped }),
        (error: unknown) => {
          node.reportOutage(messageOf(error));
          throw error;
        },
      );
      if (!drained) return watching;
      finish(watching);
      await watching.catch(ignore);
    });
    return sourceOf([lease], drained);
  };
}

async function watch(shift: Shift): Promise<void> {
  const { host, node, options, stopped } = shift;
  const scanner = new FolderScanner(shift);
  for (let failures = 0; !stopped.aborted;) {
    const readBefore = node.counts.input;
    const { unsettled, outage, needsAttention } = await scanAndSave(scanner, shift);
    if (stopped.aborted) break;
    node.reportOutage(outage);
    if (outage === undefined || node.counts.input > readBefore) failures = 0;
    if (outage !== undefined) failures++;
    if (host.isOnce && (needsAttention || failures >= ATTEMPTS_WHEN_ONCE))
      throw new Error(`${node.label}: ${outage}`);
    if (host.isOnce && failures === 0 && unsettled.size === 0) return;

    let pauseMs = options.pollSeconds * 1000;
    for (const settlesAt of unsettled.values()) pauseMs = Math.min(pauseMs, settlesAt - performance.now());
    if (failures > 0) pauseMs = Math.min(FIRST_BACKOFF_MS * 2 ** (failures - 1), LONGEST_BACKOFF_MS);
    if (needsAttention) pauseMs = ATTENTION_BACKOFF_MS;
    await pause(Math.max(pauseMs, 10), stopped);
  }
  if (host.isOnce) throw new Error(`${node.label} was stopped before it had read all files`);
}

async function scanAndSave(scanner: FolderScanner, { memory, folder }: Shift): Promise<ScanResult> {
  try {
    return await scanner.scan().finally(() => memory.save());
  } catch (error) {
    return { unsettled: new Map(), outage: messageOf(error), needsAttention: folder.needsAttention?.(error) };
  }
}
