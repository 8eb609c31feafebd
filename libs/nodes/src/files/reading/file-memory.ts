import type { StateStore } from '@dataflow-host/event-hub';

const FORMAT_VERSION = 1;
/** What a crash can repeat is the work of this long, and the batches in flight. */
const SAVE_INTERVAL_MS = 250;

export interface FileProgress {
  readonly version: string;
  /** All records up to this line are confirmed. */
  readonly line: number;
  readonly isDone?: boolean;
  /** Why reading stopped, as it was reported. */
  readonly problem?: string;
  /** Stands for the content and modification time of a file that is done. */
  readonly digest?: string;
}

interface Stored {
  readonly version: number;
  readonly files: [name: string, progress: FileProgress][];
}

/** How far each file has been read. It holds only files that are still there. */
export class FileMemory {
  private isChanged = false;
  private nextSaveAt = 0;

  private constructor(
    private readonly store: StateStore,
    private readonly files: Map<string, FileProgress>,
  ) {}

  static async load(store: StateStore): Promise<FileMemory> {
    const text = await store.read();
    if (!text) return new FileMemory(store, new Map());
    const { version, files } = JSON.parse(text) as Stored;
    if (version !== FORMAT_VERSION) {
      throw new Error(`The list of files already read has format ${version}, which needs a later release`);
    }
    return new FileMemory(store, new Map(files));
  }

  get(name: string): FileProgress | undefined {
    return this.files.get(name);
  }

  set(name: string, progress: FileProgress): void {
    this.files.set(name, progress);
    this.isChanged = true;
  }

  forget(name: string): void {
    if (this.files.delete(name)) this.isChanged = true;
  }

  keepOnly(names: ReadonlySet<string>): void {
    for (const name of this.files.keys()) if (!names.has(name)) this.forget(name);
  }

  async saveIfDue(): Promise<void> {
    if (performance.now() >= this.nextSaveAt) await this.save();
  }

  async save(): Promise<void> {
    if (!this.isChanged) return;
    const startedAt = performance.now();
    await this.store.write(
      JSON.stringify({ version: FORMAT_VERSION, files: [...this.files] } satisfies Stored),
    );
    this.isChanged = false;
    // However long the list grows, saving it takes a tenth of the time at most.
    const now = performance.now();
    this.nextSaveAt = now + Math.max(SAVE_INTERVAL_MS, (now - startedAt) * 9);
  }
}
