import { DataError } from '@dataflow-host/pipeline';
import type { FileProgress } from '../memory/file-progress';
import { UNDECODABLE } from '../text/encoding';
import { lastLineOf, oneByOne } from '../text/file-record';
import { BatchSender } from './batch-sender';
import type { CrashGuard } from './crash-guard';
import { EDGE_BYTES, FileBytes, FileChangedError } from './file-bytes';
import { FileCursor } from './file-cursor';
import { AccessDeniedError, type FileEntry } from './folder';
import { saveProgress, type Shift, StateError } from './shift';
import type { Sighting } from './sighting';

/** A smaller file is compared and passed over whole at each change, which costs less than keeping a cursor. */
const SMALLEST_FOLLOWED = 128 * 1024;

/**
 * `waiting`: something is left until the file is finished. `refused` lasts until the file or the options
 * change; `denied` may end unseen.
 */
export type ReadOutcome = 'done' | 'waiting' | 'refused' | 'denied' | 'changed';

/** Takes what is new in one file through the pipeline. */
export class FileReader {
  private readonly file: FileEntry;
  private readonly bytes: FileBytes;
  private progress: FileProgress;
  private cursor?: FileCursor;

  constructor(
    private readonly shift: Shift,
    private readonly guard: CrashGuard,
    private readonly sighting: Sighting,
  ) {
    this.file = sighting.file;
    this.bytes = new FileBytes(shift, this.file);
    this.progress = shift.memory.get(shift.folder.key, this.file.name) ?? {
      version: sighting.version,
      line: 0,
    };
    // A cursor that has run ahead of what is confirmed is of no use, so it is handed back only at the end.
    this.cursor = sighting.cursor;
    sighting.cursor = undefined;
  }

  /** Throws on an outage, which leaves the file unfinished. */
  async read(): Promise<ReadOutcome> {
    try {
      await this.checkName();
      await this.adoptFormerProgress();
      await this.compare();
      if (!this.progress.isDone) await this.deliver();
      if (this.file.size >= SMALLEST_FOLLOWED) this.sighting.cursor = this.cursor;
      this.shift.node.problems.delete(this.file.name);
      if (!this.progress.isDone) return 'waiting';
      return this.shift.options.afterReading === 'Remember' ? 'done' : await this.putAway();
    } catch (error) {
      if (error instanceof DataError) return await this.refuse(error);
      const hasShrunk = async () =>
        ((await this.shift.folder.stat(this.file.name))?.size ?? -1) < this.file.size;
      if (error instanceof StateError || !(error instanceof FileChangedError || (await hasShrunk())))
        throw error;
      return 'changed';
    }
  }

  /** Whether the writer is taken to be done with the file. */
  private get isFinished(): boolean {
    const { sighting } = this;
    const isStill = sighting.hasSettled && !sighting.hasGrown && !this.progress.hasGrown;
    return Date.now() >= sighting.finishedAt || (this.shift.host.isOnce && isStill);
  }

  private async checkName(): Promise<void> {
    const { name } = this.file;
    if (name.includes(UNDECODABLE) && !(await this.shift.folder.stat(name)))
      throw new DataError('FILE_NAME_NOT_UTF8', 'Its name is not UTF-8, so it cannot be opened. Rename it');
  }

  /** The file may have been read under another path, and have changed since. */
  private async adoptFormerProgress(): Promise<void> {
    const { memory, folder } = this.shift;
    if (memory.get(folder.key, this.file.name)) return;
    for (const { progress } of memory.formerly(this.file.name))
      if (await this.bytes.continues(progress)) this.progress = { ...progress, missingSince: undefined };
  }

  /** Finds out whether a file that has changed was appended to or replaced. */
  private async compare(): Promise<void> {
    const { progress, sighting, file, bytes, cursor } = this;
    const { version, seenAt } = sighting;
    const isCheckDue = Date.now() >= (cursor?.fullCheckAt ?? Infinity);
    if (progress.version === version && !isCheckDue) return;
    const sizeBefore = parseInt(progress.version);
    const hasGrown = file.size > sizeBefore;
    const isQuick = hasGrown && file.id === progress.id && (await cursor?.seemsContinuedBy(bytes));
    if (!isQuick && !(await bytes.continues(progress))) {
      if (await this.mayBeTheSameAgain()) throw new FileChangedError();
      this.cursor = undefined;
      const { problem } = progress;
      this.progress = { version, line: 0, problem: hasGrown && progress.line === 0 ? problem : undefined };
      // After a crash in its first batches there is no content to compare, and its rows must keep their origin.
      if (hasGrown && !progress.content && progress.line === 0)
        this.progress = { ...this.progress, firstVersion: progress.firstVersion ?? progress.version };
      return;
    }
    if (!isQuick) cursor?.noteFullCheck();
    const size = progress.content?.size ?? sizeBefore;
    const wasCut =
      progress.isDone &&
      progress.line > 0 &&
      file.size > size &&
      (await this.newCursor().goesOnAt(size, bytes));
    if (wasCut)
      this.shift.node.logger.warn(`${file.name}: line ${progress.line} was not complete, and is read again`);
    this.progress = {
      ...progress,
      version,
      seenAt,
      firstVersion: progress.firstVersion ?? progress.version,
      line: wasCut ? progress.line - 1 : progress.line,
      isDone: progress.isDone && file.size === size,
      hasGrown: progress.hasGrown || hasGrown,
    };
    if (this.progress.isDone) this.remember({});
  }

  /** An export that is uploaded again with more rows is shorter at first, and would pass for another file. */
  private async mayBeTheSameAgain(): Promise<boolean> {
    const { content } = this.progress;
    const { hasSettled, unreadSince = 0 } = this.sighting;
    const { size } = this.file;
    if (hasSettled || !content || size >= content.size || size < EDGE_BYTES) return false;
    const isPatient = Date.now() < unreadSince + this.shift.options.finishedAfterSeconds * 1000;
    return isPatient && (await this.bytes.hasHeadOf(content));
  }

  private async deliver(): Promise<void> {
    const { node, memory } = this.shift;
    const { name, size } = this.file;
    const { isFinished } = this;
    const confirmed = this.progress.line;
    const cursor = (this.cursor ??= this.newCursor());
    // On its way to the confirmed line, a new cursor knows less of the file than is stored.
    const reached = (): Partial<FileProgress> =>
      cursor.content.size < (this.progress.content?.size ?? 0)
        ? {}
        : { content: cursor.content, digest: undefined };
    const sender = this.sender((line) => {
      node.reportOutage(undefined);
      this.sighting.hasFailed = false;
      this.remember({ line, ...reached() });
      return memory.isSaveDue ? saveProgress(this.shift) : undefined;
    });
    // So that `origin.version` is the same after a crash, even if the file has grown by then.
    this.remember({});
    try {
      for await (const records of cursor.records(this.bytes, isFinished)) {
        if (records.length === 0 || lastLineOf(records.at(-1)!) <= confirmed) continue;
        const hasConfirmed = records[0]!.line <= confirmed;
        await sender.add(hasConfirmed ? oneByOne(records).filter(({ line }) => line > confirmed) : records);
      }
      await sender.flush();
    } catch (error) {
      if (error instanceof DataError) await sender.flush();
      throw error;
    } finally {
      await sender.window.downTo(0);
    }
    const isDone = !cursor.isHolding(size);
    this.remember({ isDone, problem: undefined, ...reached() });
    if (cursor.isWithinLine) this.cursor = undefined;

    const { line, hasGrown } = this.progress;
    if (line === 0 && isDone) node.logger.warn(`${name} has no records`);
    else if (confirmed === 0 && line > 0) node.logger.log(`Read ${name}`);
    else if (line > confirmed)
      node.logger[hasGrown ? 'debug' : 'log'](`Read ${name} from line ${confirmed + 1} on`);
  }

  private async putAway(): Promise<ReadOutcome> {
    const { folder, options, memory } = this.shift;
    const { name } = this.file;
    if (!this.isFinished) return 'waiting';
    // Only the edges have been compared, and after this there is no second look.
    if (this.cursor?.fullCheckAt !== undefined) {
      this.cursor.fullCheckAt = 0;
      return 'changed';
    }
    if (!(await this.bytes.isUnchanged())) return 'changed';
    await (options.afterReading === 'Archive' ? folder.archive(name) : folder.remove(name));
    memory.forget(folder.key, name);
    return 'done';
  }

  private async refuse(error: DataError): Promise<ReadOutcome> {
    const { line, problem: reported } = this.progress;
    const problem = `${this.file.name} cannot be read${line ? ` past line ${line}` : ''}. ${error.message}`;
    const { problems, logger } = this.shift.node;
    if (problem !== problems.get(this.file.name)) logger.warn(problem);
    problems.set(this.file.name, problem);
    if (problem !== reported) {
      await this.sender(() => undefined).reportUnreadable(error, problem);
      this.remember({ problem });
    }
    if (error instanceof AccessDeniedError) return 'denied';
    // A last line without a line end may hold what was lacking.
    return this.isFinished ? 'refused' : 'waiting';
  }

  private newCursor(): FileCursor {
    const { options, node } = this.shift;
    return new FileCursor(this.file.name, options, (message) => {
      if (this.progress.line === 0) node.logger.log(message);
    });
  }

  private sender(onConfirmed: (line: number) => Promise<void> | undefined): BatchSender {
    return new BatchSender(this.shift, this.guard, {
      file: this.file.name,
      version: this.progress.firstVersion ?? this.progress.version,
      isRetry: this.sighting.hasFailed,
      onConfirmed,
    });
  }

  private remember(change: Partial<FileProgress>): void {
    const { seenAt, hasGrown } = this.sighting;
    this.progress = { ...this.progress, seenAt, id: this.file.id, ...change };
    if (hasGrown) this.progress = { ...this.progress, hasGrown };
    this.shift.memory.set(this.shift.folder.key, this.file.name, this.progress);
  }
}
