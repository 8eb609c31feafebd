import { messageOf } from '@dataflow-host/common';
import { CrashGuard } from './crash-guard';
import { FileReader, type ReadOutcome } from './file-reader';
import { FolderView } from './folder-view';
import { saveProgress, type Shift, StateError } from './shift';
import type { Sighting } from './sighting';

/** A cursor holds some hundred kilobytes. Beyond so many, the least recently read file does without. */
const MOST_CURSORS = 128;

export interface ScanResult {
  /** When the next file is due, if one is waiting. */
  readonly dueAt?: number;
  /** Why a file is unfinished through no fault of its own. */
  readonly outage?: string;
  readonly needsAttention?: boolean;
}

/** Looks at a folder and reads what is new in it. Each file is judged by itself, whatever its date. */
export class FolderScanner {
  /** Grows whenever reading has moved on. */
  confirmedFiles = 0;
  private readonly view: FolderView;
  private readonly guard: CrashGuard;
  private readonly followed = new Set<Sighting>();

  constructor(private readonly shift: Shift) {
    this.view = new FolderView(shift);
    this.guard = new CrashGuard(shift);
  }

  async scan(): Promise<ScanResult> {
    try {
      return await this.readDue().finally(() => {
        this.guard.end();
        return saveProgress(this.shift);
      });
    } catch (error) {
      const needsAttention = error instanceof StateError || this.shift.folder.needsAttention?.(error);
      return { outage: messageOf(error), needsAttention };
    }
  }

  close(): void {
    this.view.close();
  }

  private async readDue(): Promise<ScanResult> {
    const { memory, stopped, folder } = this.shift;
    const { pending } = this.view;
    await this.view.look();
    const now = Date.now();
    const due = [...pending]
      .filter(({ dueAt }) => dueAt <= now)
      .sort(({ file: a }, { file: b }) => a.modifiedAt - b.modifiedAt || (a.name < b.name ? -1 : 1));
    let outage: string | undefined;
    for (const sighting of due) {
      const { name } = sighting.file;
      const path = `${folder.key}/${name}`;
      if (stopped.aborted) break;
      if (memory.inHand.has(path)) continue;
      const line = memory.get(folder.key, name)?.line ?? 0;
      try {
        memory.inHand.add(path);
        this.schedule(sighting, await new FileReader(this.shift, this.guard, sighting).read());
      } catch (error) {
        if (error instanceof StateError) throw error;
        sighting.hasFailed = true;
        outage ??= `${name}: ${messageOf(error)}`;
        // One bad file does not hold up the rest, but if the whole folder is away this ends the scan.
        if (!stopped.aborted) await folder.stat(name);
      } finally {
        memory.inHand.delete(path);
        if ((memory.get(folder.key, name)?.line ?? 0) > line) this.confirmedFiles++;
      }
      if (memory.isSaveDue) await saveProgress(this.shift);
    }
    let dueAt: number | undefined;
    for (const sighting of pending) dueAt = Math.min(dueAt ?? Infinity, sighting.dueAt);
    return { dueAt, outage };
  }

  private schedule(sighting: Sighting, outcome: ReadOutcome): void {
    const { host, options, node } = this.shift;
    const { view, followed } = this;
    const { name } = sighting.file;
    followed.delete(sighting);
    if (sighting.cursor) followed.add(sighting);
    for (const oldest of followed) {
      if (followed.size <= MOST_CURSORS) break;
      if (oldest.cursor?.fullCheckAt !== undefined) continue;
      oldest.cursor = undefined;
      followed.delete(oldest);
    }

    const nextPollAt = Date.now() + options.pollSeconds * 1000;
    if (outcome === 'changed') return void (sighting.dueAt = nextPollAt);
    sighting.unreadSince = undefined;
    if (host.isOnce && outcome === 'waiting')
      node.logger.log(`${name} may still be written, so what is left of it waits for the next run`);
    if (host.isOnce || (outcome === 'done' && options.afterReading !== 'Remember')) return view.drop(name);
    const ownDueAt = { waiting: sighting.finishedAt, denied: nextPollAt, done: Infinity, refused: Infinity };
    sighting.dueAt = Math.min(ownDueAt[outcome], sighting.cursor?.fullCheckAt ?? Infinity);
    if (sighting.dueAt === Infinity) view.pending.delete(sighting);
  }
}
