import { createHash } from 'node:crypto';
import type { TriggerHost } from '@dataflow-host/dataflow';
import { DataError, type NodeInfo } from '@dataflow-host/pipeline';
import { csvRecords } from '../csv/csv-records';
import { BatchSender } from './batch-sender';
import type { FileMemory, FileProgress } from './file-memory';
import type { FileRecord } from './file-record';
import { AccessDeniedError, type FileEntry, type Folder, versionOf } from './folder';
import { jsonLinesRecords } from './json-lines-records';
import type { ReadingOptions } from './reading.options';

/** What a file trigger works with while it holds its lease. */
export interface Shift {
  readonly host: TriggerHost;
  readonly node: NodeInfo;
  readonly folder: Folder;
  readonly options: ReadingOptions;
  readonly memory: FileMemory;
  readonly stopped: AbortSignal;
}

/** `refused` lasts until the file or the options change; `denied` may end unseen. */
export type Outcome = 'done' | 'refused' | 'denied' | 'changed';

class FileChangedError extends Error {}

/** Takes one upload of one file through the pipeline, from where an earlier attempt stopped. */
export class FileReader {
  private readonly version: string;
  private progress: FileProgress;

  constructor(
    private readonly shift: Shift,
    private readonly file: FileEntry,
  ) {
    this.version = versionOf(file);
    const known = shift.memory.get(file.name);
    this.progress = known?.version === this.version ? known : { version: this.version, line: 0 };
  }

  /** Throws on an outage, which leaves the file unfinished. */
  async read(): Promise<Outcome> {
    const { host, node, options, memory } = this.shift;
    const sender = new BatchSender({
      host,
      node,
      file: this.file.name,
      version: this.version,
      batchSize: options.batchSize,
      onConfirmed: (line) => {
        node.reportOutage(undefined);
        this.remember({ line });
        return memory.saveIfDue();
      },
    });
    try {
      if (!this.progress.isDone) await this.deliver(sender);
      if (options.afterReading !== 'Remember') await this.putAway();
      return 'done';
    } catch (error) {
      if (error instanceof DataError) return await this.refuse(error, sender);
      if (error instanceof FileChangedError || !(await this.isUnchanged())) return 'changed';
      throw error;
    }
  }

  private async deliver(sender: BatchSender): Promise<void> {
    const { memory, stopped, node } = this.shift;
    const digest = await this.digest();
    if (digest && digest === memory.get(this.file.name)?.digest)
      return this.remember({ isDone: true, digest });
    const confirmed = this.progress.line;
    try {
      for await (const records of this.records()) {
        await sender.add(confirmed ? records.filter(({ line }) => line > confirmed) : records, stopped);
      }
      sender.flush();
    } catch (error) {
      if (error instanceof DataError) sender.flush();
      throw error;
    } finally {
      await sender.confirmDownTo(0);
    }
    this.remember({ isDone: true, digest, problem: undefined });
    if (this.progress.line === 0) node.logger.warn(`${this.file.name} has no records`);
    else node.logger.log(`Read ${this.file.name}${confirmed ? ` from line ${confirmed + 1} on` : ''}`);
  }

  private records(): AsyncIterable<FileRecord[]> {
    const { options, node } = this.shift;
    const { name } = this.file;
    const format = options.format ?? (/\.(?:jsonl|ndjson)$/i.test(name) ? 'JsonLines' : 'Csv');
    const open = (): AsyncIterable<Buffer> => this.bytes();
    if (format === 'JsonLines') return jsonLinesRecords(open, options.encoding);
    return csvRecords(open, options, ({ passedOver }) => {
      const lines = passedOver.map(({ line }) => line).join(', ');
      if (lines) node.logger.log(`${name}: passing over titles, comments or units in line ${lines}`);
    });
  }

  /** Checks after each read, so that no row is cut short by an upload or made of two. */
  private async *bytes(): AsyncGenerator<Buffer> {
    let size = 0;
    for await (const chunk of this.shift.folder.read(this.file.name)) {
      this.shift.stopped.throwIfAborted();
      await this.throwIfChanged();
      size += chunk.length;
      yield chunk;
    }
    if (size < this.file.size) throw new Error(`The file ended after ${size} of ${this.file.size} bytes`);
  }

  /** A new owner or mode makes a new version too. The digest tells that from an upload with the old date. */
  private async digest(): Promise<string | undefined> {
    if (this.file.changedAt === undefined || this.shift.options.afterReading !== 'Remember') return undefined;
    const hash = createHash('sha256').update(`${this.file.modifiedAt}:`);
    for await (const chunk of this.bytes()) hash.update(chunk);
    return hash.digest('base64url').slice(0, 22);
  }

  private async putAway(): Promise<void> {
    const { folder, options, memory } = this.shift;
    const { name } = this.file;
    await this.throwIfChanged();
    await (options.afterReading === 'Archive' ? folder.archive(name) : folder.remove(name));
    memory.forget(name);
  }

  private async refuse(error: DataError, sender: BatchSender): Promise<Outcome> {
    const { line, problem: reported } = this.progress;
    const problem = `${this.file.name} cannot be read${line ? ` past line ${line}` : ''}. ${error.message}`;
    const isDenied = error instanceof AccessDeniedError;
    if (problem !== reported || !isDenied) this.shift.node.logger.warn(problem);
    if (problem !== reported) {
      await sender.reportUnreadable(error, problem);
      this.remember({ problem });
    }
    return isDenied ? 'denied' : 'refused';
  }

  private async isUnchanged(): Promise<boolean> {
    const now = await this.shift.folder.stat(this.file.name);
    return now !== undefined && versionOf(now) === this.version;
  }

  private async throwIfChanged(): Promise<void> {
    if (!(await this.isUnchanged())) throw new FileChangedError();
  }

  private remember(change: Partial<FileProgress>): void {
    this.progress = { ...this.progress, ...change };
    this.shift.memory.set(this.file.name, this.progress);
  }
}
