import { namePattern } from '../name-pattern';
import type { FileEntry } from './folder';
import { recognize } from './recognize';
import type { Shift } from './shift';
import { Sighting } from './sighting';

const DATA_FILE = /\.(?:csv|tsv|jsonl|ndjson)$/i;
/** How upload tools and editors name a file that is not complete, or not data. */
const TEMPORARY_NAME = /^\.|^~\$|\.(?:part|partial|filepart|crdownload|tmp)$/i;

/** A folder with more files is listed only when files come or go, and now and then for old files that change. */
const LARGE_FOLDER = 500;
const FULL_LISTING_MS_PER_FILE = 3;
/** In a large folder, so many of the files that changed last are looked at in every poll. */
const RECENT_FILES = 32;
/** A folder's modification time may count in seconds, and miss a second change within one. */
const RELIST_AFTER_MS = 1500;

/** Keeps track of the files in a folder, at a cost that follows what changes rather than what is there. */
export class FolderView {
  readonly sightings = new Map<string, Sighting>();
  /** Those with something left to read, or to do. */
  readonly pending = new Set<Sighting>();
  private readonly matches: (name: string) => boolean;
  private readonly takesTemporary: boolean;
  private names: ReadonlySet<string> = new Set();
  private recent: string[] = [];
  private readonly reported = new Set<string>();
  private stopWatching?: () => void;
  private modifiedAt?: number;
  private relistAt = Infinity;
  private fullListingAt = 0;
  private hasLoggedUnmatched = false;

  constructor(private readonly shift: Shift) {
    const { filePattern } = shift.options;
    this.matches = filePattern ? namePattern(filePattern) : (name) => DATA_FILE.test(name);
    this.takesTemporary = TEMPORARY_NAME.test(filePattern ?? '');
  }

  async look(): Promise<void> {
    const { folder } = this.shift;
    if (this.names.size <= LARGE_FOLDER) return this.list(true);
    const modifiedAt = await folder.modifiedAt();
    const now = Date.now();
    const isFull = now >= this.fullListingAt;
    if (isFull || !this.stopWatching) this.watchAnew();
    if (isFull || modifiedAt !== this.modifiedAt || now >= this.relistAt) {
      await this.list(isFull);
      this.relistAt = modifiedAt === this.modifiedAt ? Infinity : now + RELIST_AFTER_MS;
      this.modifiedAt = modifiedAt;
    }
    const due = [...this.pending].filter(({ dueAt }) => dueAt <= now).slice(0, LARGE_FOLDER);
    const names = new Set([...this.recent, ...this.reported, ...due.map(({ file }) => file.name)]);
    this.reported.clear();
    await Promise.all([...names].filter((name) => this.sightings.has(name)).map((name) => this.lookAt(name)));
  }

  async lookAt(name: string): Promise<void> {
    const file = await this.shift.folder.stat(name);
    if (file) this.see([file]);
    else this.relistAt = 0;
  }

  drop(name: string): void {
    this.pending.delete(this.sightings.get(name)!);
    this.sightings.delete(name);
  }

  close(): void {
    this.stopWatching?.();
  }

  private isWanted(name: string): boolean {
    return this.matches(name) && (this.takesTemporary || !TEMPORARY_NAME.test(name));
  }

  /** The folder may have been replaced, or a share mounted over it. */
  private watchAnew(): void {
    const stopEarlier = this.stopWatching;
    this.stopWatching = this.shift.folder.watch?.((name) => this.reported.add(name));
    stopEarlier?.();
  }

  private async list(isFull: boolean): Promise<void> {
    const { folder, memory, host, node } = this.shift;
    const { sightings } = this;
    const isFirst = this.fullListingAt === 0;
    // With `--once`, only the files that the first look found.
    const takesNew = isFirst || !host.isOnce;
    const isNew = (name: string): boolean => takesNew && !sightings.has(name) && this.isWanted(name);
    const listing = await folder.list((name) => (sightings.has(name) ? isFull : isNew(name)));
    const names = new Set(listing.names);
    if (isFull) this.fullListingAt = Date.now() + names.size * FULL_LISTING_MS_PER_FILE;
    for (const name of node.problems.keys()) if (!names.has(name)) node.problems.delete(name);
    for (const name of sightings.keys()) if (!names.has(name)) this.drop(name);
    this.see(listing.files.filter(({ name }) => sightings.has(name) || isNew(name)));
    if (isFull) memory.notePresent(folder.key, names);
    this.logUnmatched(listing.names.filter((name) => !this.names.has(name)));
    this.names = names;
    if (isFirst) this.logRemembered();
  }

  private see(files: readonly FileEntry[]): void {
    const { memory, folder, options } = this.shift;
    const changed = files.filter((file) => this.sightings.get(file.name)?.update(file) ?? true);
    if (changed.length === 0) return;
    recognize(changed, folder.key, memory);
    for (const file of changed) {
      const known = memory.get(folder.key, file.name);
      const sighting = this.sightings.get(file.name) ?? new Sighting(this.shift, file, known);
      this.sightings.set(file.name, sighting);
      const isDone = known?.isDone && known.version === sighting.version;
      if (!isDone || options.afterReading !== 'Remember') this.pending.add(sighting);
    }
    const newest = changed.sort((a, b) => b.modifiedAt - a.modifiedAt).slice(0, RECENT_FILES);
    this.recent = [...new Set([...newest.map(({ name }) => name), ...this.recent])].slice(0, RECENT_FILES);
  }

  private logUnmatched(names: readonly string[]): void {
    const { options, node } = this.shift;
    const others = names.filter((name) => !this.matches(name) && !TEMPORARY_NAME.test(name));
    if (others.length === 0) return;
    const pattern = options.filePattern ?? '*.csv, *.tsv, *.jsonl or *.ndjson';
    const subject = others.length > 1 ? `${others[0]} and ${others.length - 1} more do` : `${others[0]} does`;
    // Once is enough where files of another kind keep arriving.
    node.logger[this.hasLoggedUnmatched ? 'debug' : 'log'](`${subject} not match 'filePattern' (${pattern})`);
    this.hasLoggedUnmatched = true;
  }

  private logRemembered(): void {
    const { size } = this.sightings;
    const remembered = size - this.pending.size;
    if (remembered > 0)
      this.shift.node.logger.log(`Passed over ${remembered} of ${size} files: read before, and unchanged`);
  }
}
