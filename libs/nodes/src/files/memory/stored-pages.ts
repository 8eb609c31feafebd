import { HandBackError, messageOf, TooLargeError } from '@dataflow-host/common';
import { type StateStore } from '@dataflow-host/event-hub';
import type { Attempt, FileProgress } from './file-progress';

const FORMAT_VERSION = 2;
/** About 400 KB. Pages are halved for a broker that takes less. */
const FILES_PER_PAGE = 2000;

export interface Entry {
  readonly folder: string;
  readonly name: string;
  progress: FileProgress;
  page?: Page;
}

interface Page {
  readonly entries: Set<Entry>;
  isChanged: boolean;
}

interface Index {
  readonly version: number;
  readonly pages: number;
  readonly attempts: Record<string, Attempt>;
  /** Format 1 has these instead, in one text for each trigger. */
  readonly files?: [name: string, progress: FileProgress][];
}

type StoredPage = { version: number; files: [folder: string, name: string, progress: FileProgress][] };

/** Keeps any number of entries in an index and pages of a bounded size, and writes only those that changed. */
export class StoredPages {
  attempts: Record<string, Attempt> = {};
  private readonly pages: Page[] = [];
  private capacity = FILES_PER_PAGE;
  /** What the store holds. */
  private index: Index = { version: FORMAT_VERSION, pages: 0, attempts: {} };

  /** @param type The texts are named after it: `fromdirectory-1`, `fromdirectory-1-page-1` and so on. */
  constructor(
    private readonly store: StateStore,
    private readonly type: string,
  ) {}

  /** @param triggers How many the pipeline has of this type. Of two entries for a file, the later is newer. */
  async load(triggers: number): Promise<Entry[]> {
    const index = await this.read<Index>('1');
    if (index?.version !== FORMAT_VERSION) return this.loadFormat1(triggers);
    this.index = index;
    this.attempts = { ...index.attempts };
    for (let number = 1; number <= index.pages; number++) {
      const page: Page = { entries: new Set(), isChanged: false };
      for (const [folder, name, progress] of (await this.read<StoredPage>(`1-page-${number}`))?.files ?? [])
        page.entries.add({ folder, name, progress, page });
      this.pages.push(page);
    }
    return this.pages.flatMap(({ entries }) => [...entries]);
  }

  /** Adds the entry, or notes that it has changed. */
  put(entry: Entry): void {
    entry.page ??= this.pages.findLast(({ entries }) => entries.size < this.capacity) ?? this.newPage();
    entry.page.entries.add(entry);
    entry.page.isChanged = true;
  }

  remove(entry: Entry): void {
    entry.page!.entries.delete(entry);
    entry.page!.isChanged = true;
  }

  /** New pages come first and then the index, so that an entry which moves is in some page after any crash. */
  async save(): Promise<void> {
    const stored = this.index.pages;
    for (let at = stored; at < this.pages.length; at++) if (!(await this.savePage(at))) return this.save();
    const index = { version: FORMAT_VERSION, pages: this.pages.length, attempts: { ...this.attempts } };
    const hasNewPages = index.pages > stored;
    if (hasNewPages) await this.saveIndex(index);
    for (let at = 0; at < stored; at++) if (!(await this.savePage(at))) return this.save();
    if (JSON.stringify(index) !== JSON.stringify(this.index)) await this.saveIndex(index);
  }

  private async saveIndex(index: Index): Promise<void> {
    await this.textNamed('1').write(JSON.stringify(index));
    this.index = index;
  }

  /** False if the page was too large, and half of it has moved to a new one. */
  private async savePage(at: number): Promise<boolean> {
    const page = this.pages[at]!;
    if (!page.isChanged) return true;
    page.isChanged = false;
    const files = [...page.entries].map(({ folder, name, progress }) => [folder, name, progress]);
    try {
      await this.textNamed(`1-page-${at + 1}`).write(JSON.stringify({ version: FORMAT_VERSION, files }));
      return true;
    } catch (error) {
      page.isChanged = true;
      if (!(error instanceof TooLargeError) || files.length < 2) throw error;
      this.capacity = Math.min(this.capacity, files.length >> 1);
      const other = this.newPage();
      for (const entry of [...page.entries].slice(files.length >> 1)) {
        this.remove(entry);
        this.put(Object.assign(entry, { page: other }));
      }
      return false;
    }
  }

  private newPage(): Page {
    this.pages.push({ entries: new Set(), isChanged: true });
    return this.pages.at(-1)!;
  }

  /** It did not name the folder. Each trigger finds its files among these entries by their names and versions. */
  private async loadFormat1(triggers: number): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (let rank = 1; rank <= triggers; rank++) {
      for (const [name, progress] of (await this.read<Index>(`${rank}`))?.files ?? [])
        entries.push({ folder: `trigger ${rank}`, name, progress });
    }
    for (const entry of entries) this.put(entry);
    return entries;
  }

  private async read<T extends Index | StoredPage>(suffix: string): Promise<T | undefined> {
    const store = this.textNamed(suffix);
    try {
      const text = await store.read();
      return text ? checked(JSON.parse(text) as T) : undefined;
    } catch (error) {
      if (error instanceof HandBackError) throw error;
      throw new Error(
        `The list of files already read, in ${store.place}, cannot be used: ${messageOf(error)}. ` +
          'Restore it from a backup, or delete it to read those files again',
        { cause: error },
      );
    }
  }

  private textNamed(suffix: string): StateStore {
    return this.store.sibling(`${this.type}-${suffix}`);
  }
}

function checked<T extends Index | StoredPage>(stored: T): T {
  const { version, files, pages } = stored as Index;
  if (version > FORMAT_VERSION) throw new Error(`it has format ${version}, which needs a later release`);
  const isEntry = (entry: unknown): boolean =>
    Array.isArray(entry) && typeof (entry.at(-1) as Partial<FileProgress> | null)?.version === 'string';
  const isSound = Array.isArray(files) ? files.every(isEntry) : Number.isInteger(pages);
  if (!isSound || !(version >= 1)) throw new Error('it is damaged');
  return stored;
}
