import { ignore } from '@dataflow-host/common';
import type { StateStore } from '@dataflow-host/event-hub';
import type { Attempt, FileProgress } from './file-progress';
import { type Entry, StoredPages } from './stored-pages';

/** What a crash can repeat is the work of this long, and the batches in flight. */
const SAVE_INTERVAL_MS = 250;
/** A file may be gone because its share is, so it is forgotten only after this. */
const KEEP_MISSING_MS = 7 * 86_400_000;

/** How far the files of a pipeline's folders have been read. Its triggers of one type share it. */
export class FileMemory {
  /** The folders that a trigger reads now. Others were read under an earlier configuration. */
  readonly foldersInUse = new Set<string>();
  /** The files that a trigger is reading, since the patterns of two may overlap. */
  readonly inHand = new Set<string>();
  private readonly folders = new Map<string, Map<string, Entry>>();
  private lastSave: Promise<unknown> = Promise.resolve();
  private nextSaveAt = 0;

  private constructor(private readonly pages: StoredPages) {}

  static async load(store: StateStore, type: string, triggers: number): Promise<FileMemory> {
    const memory = new FileMemory(new StoredPages(store, type));
    for (const entry of await memory.pages.load(triggers)) {
      memory.forget(entry.folder, entry.name);
      memory.entriesOf(entry.folder).set(entry.name, entry);
    }
    return memory;
  }

  /** By trigger. A change is stored with the next save. */
  get attempts(): Record<string, Attempt> {
    return this.pages.attempts;
  }

  get(folder: string, name: string): FileProgress | undefined {
    return this.folders.get(folder)?.get(name)?.progress;
  }

  all(folder: string): Iterable<Entry> {
    return this.entriesOf(folder).values();
  }

  /** What is known of a name from folders that no trigger reads any more, as after a move to another path. */
  formerly(name: string): Entry[] {
    return [...this.folders].flatMap(([folder, entries]) =>
      this.foldersInUse.has(folder) ? [] : (entries.get(name) ?? []),
    );
  }

  set(folder: string, name: string, progress: FileProgress): void {
    const entries = this.entriesOf(folder);
    const entry = entries.get(name) ?? { folder, name, progress };
    entry.progress = progress;
    entries.set(name, entry);
    this.pages.put(entry);
  }

  forget(folder: string, name: string): void {
    const entry = this.folders.get(folder)?.get(name);
    if (!entry) return;
    this.folders.get(folder)!.delete(name);
    this.pages.remove(entry);
  }

  /** Forgets what has been gone for long. An empty folder tells nothing: it may be a share that is not mounted. */
  notePresent(folder: string, names: ReadonlySet<string>): void {
    if (names.size === 0) return;
    const now = Date.now();
    for (const [other, entries] of this.folders) {
      if (other !== folder && this.foldersInUse.has(other)) continue;
      for (const { name, progress } of entries.values()) {
        const { missingSince } = progress;
        const isMissing = other !== folder || !names.has(name);
        if (isMissing !== (missingSince !== undefined))
          this.set(other, name, { ...progress, missingSince: isMissing ? now : undefined });
        else if (missingSince !== undefined && now - missingSince > KEEP_MISSING_MS) this.forget(other, name);
      }
    }
  }

  get isSaveDue(): boolean {
    return performance.now() >= this.nextSaveAt;
  }

  save(): Promise<void> {
    const save = this.lastSave.then(async () => {
      const startedAt = performance.now();
      await this.pages.save();
      // However slow the store is, saving takes a tenth of the time at most.
      const now = performance.now();
      this.nextSaveAt = now + Math.max(SAVE_INTERVAL_MS, (now - startedAt) * 9);
    });
    this.lastSave = save.catch(ignore);
    return save;
  }

  private entriesOf(folder: string): Map<string, Entry> {
    if (!this.folders.has(folder)) this.folders.set(folder, new Map());
    return this.folders.get(folder)!;
  }
}
