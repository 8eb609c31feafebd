import { messageOf } from '@dataflow-host/common';
import { namePattern } from '../name-pattern';
import { FileReader, type Shift } from './file-reader';
import { type FileEntry, versionOf } from './folder';

const DATA_FILE = /\.(?:csv|tsv|jsonl|ndjson)$/i;
/** How upload tools and editors name a file that is not complete, or not data. */
const TEMPORARY_NAME = /^\.|^~\$|\.(?:part|partial|filepart|crdownload|tmp)$/i;

interface Sighting {
  readonly version: string;
  readonly settlesAt: number;
  isRefused?: boolean;
}

export interface ScanResult {
  /** Files that are still being written, and when each will have settled. */
  readonly unsettled: Map<string, number>;
  /** Why a file is unfinished through no fault of its own. */
  readonly outage?: string;
  readonly needsAttention?: boolean;
}

/** Looks at a folder and reads what is new in it. Each file is judged by itself, whatever its date. */
export class FolderScanner {
  private sightings = new Map<string, Sighting>();
  private readonly isWanted: (name: string) => boolean;
  private firstNames?: ReadonlySet<string>;

  constructor(private readonly shift: Shift) {
    const { filePattern } = shift.options;
    const matches = filePattern ? namePattern(filePattern) : (name: string) => DATA_FILE.test(name);
    const takesTemporary = TEMPORARY_NAME.test(filePattern ?? '');
    this.isWanted = (name) => matches(name) && (takesTemporary || !TEMPORARY_NAME.test(name));
  }

  async scan(): Promise<ScanResult> {
    const { memory, node, stopped, options } = this.shift;
    const unsettled = new Map<string, number>();
    let outage: string | undefined;
    let remembered = 0;
    const isFirstLook = this.sightings.size === 0;
    const files = await this.list();
    const listedAt = performance.now();
    for (const file of files) {
      if (stopped.aborted) break;
      const sighting = this.sightings.get(file.name)!;
      const known = memory.get(file.name);
      const isDone = known?.isDone && known.version === sighting.version;
      const isRemembered = isDone && options.afterReading === 'Remember';
      if (isRemembered) remembered++;
      if (isRemembered || sighting.isRefused) continue;
      if (sighting.settlesAt > listedAt) {
        unsettled.set(file.name, sighting.settlesAt);
        continue;
      }
      try {
        const outcome = await new FileReader(this.shift, file).read();
        sighting.isRefused = outcome === 'refused';
        if (outcome === 'changed') unsettled.set(file.name, performance.now());
      } catch (error) {
        outage ??= `${file.name}: ${messageOf(error)}`;
        // One bad file does not hold up the rest, but if the whole folder is away this ends the scan.
        if (!stopped.aborted) await this.shift.folder.stat(file.name);
      }
      await memory.saveIfDue();
    }
    if (isFirstLook && remembered > 0)
      node.logger.log(`Passed over ${remembered} of ${files.length} files: read before, and unchanged`);
    return { unsettled, outage };
  }

  /** Oldest first. With `--once`, only the files that the first look found. */
  private async list(): Promise<FileEntry[]> {
    const { folder, memory, host } = this.shift;
    const files = await folder.list(this.isWanted);
    const names = new Set(files.map(({ name }) => name));
    memory.keepOnly(names);
    this.sightings = new Map(files.map((file) => [file.name, this.sightingOf(file)]));
    const due = host.isOnce ? (this.firstNames ??= names) : names;
    return files
      .filter(({ name }) => due.has(name))
      .sort((a, b) => a.modifiedAt - b.modifiedAt || (a.name < b.name ? -1 : 1));
  }

  private sightingOf(file: FileEntry): Sighting {
    const version = versionOf(file);
    const earlier = this.sightings.get(file.name);
    if (earlier?.version === version) return earlier;
    // The modification time proves nothing: an upload can carry an old one, and a server has its own clock.
    const quietMs = earlier ? 0 : Math.max(0, Date.now() - (file.changedAt ?? Infinity));
    return { version, settlesAt: performance.now() + this.shift.options.settleSeconds * 1000 - quietMs };
  }
}
