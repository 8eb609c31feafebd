import type { Attempt } from '../memory/file-progress';
import type { FileRecord } from '../text/file-record';
import { saveProgress, type Shift } from './shift';

/** The first death names nothing, the second a batch, and the next two one record. */
const DEATHS_TO_SET_ASIDE = 4;
const DEATHS_OVER_A_BATCH = 2;
/** Far more than the work that is lost between two saves. */
const CAREFUL_FOR_MS = 3000;

/**
 * Finds the record that keeps killing the process. It notes in the trigger's state that batches are running.
 * If it finds that note at its start, it narrows down: one batch at a time, then one record at a time.
 */
export class CrashGuard {
  private readonly key: string;
  /** What the last holder of the lease was doing when it died. */
  private readonly last?: Attempt;
  private carefulUntil?: number;
  private hasBegun = false;

  constructor(private readonly shift: Shift) {
    this.key = `${shift.folder.key}/${shift.options.filePattern ?? ''}`;
    this.last = shift.memory.attempts[this.key];
  }

  /** Whether each batch must be confirmed before the next begins. */
  get isCareful(): boolean {
    return this.last !== undefined && performance.now() < (this.carefulUntil ?? Infinity);
  }

  /** Whether some of these lines were in hand at the last death. */
  suspectsAnyOf(file: string, firstLine: number, lastLine: number): boolean {
    const batch = this.last?.batch;
    return batch?.file === file && lastLine >= batch.firstLine && firstLine <= batch.lastLine;
  }

  /** Whether the record was in hand at the last death, and so must run by itself. */
  suspects(file: string, line: number): boolean {
    return this.suspectsAnyOf(file, line, line);
  }

  /** The record as an error record, if it alone has been in hand at the last two deaths. */
  judged(record: FileRecord): FileRecord {
    const deaths = this.last!.deaths + 1;
    if (deaths < DEATHS_TO_SET_ASIDE || record.fault) return record;
    const message = `The process died ${deaths} times while it worked on line ${record.line}`;
    return { ...record, fault: { code: 'PROCESS_DIED', message } };
  }

  /** Called before each batch. Gives a promise if the note has to be stored first. */
  begin(file: string, firstLine: number, lastLine: number): Promise<void> | undefined {
    const { attempts } = this.shift.memory;
    const isSuspect = this.suspects(file, firstLine);
    if (isSuspect || this.isCareful) {
      const batch = { file, firstLine, lastLine };
      const { deaths, batch: before } = this.last!;
      const wasAlone = before?.firstLine === before?.lastLine;
      const counted = wasAlone ? Math.max(deaths + 1, DEATHS_OVER_A_BATCH) : DEATHS_OVER_A_BATCH;
      attempts[this.key] = { deaths: isSuspect ? counted : 1, batch };
      if (isSuspect || !this.carefulUntil) this.carefulUntil = performance.now() + CAREFUL_FOR_MS;
    } else if (this.hasBegun && !attempts[this.key]?.batch) return undefined;
    else attempts[this.key] = { deaths: 0 };
    this.hasBegun = true;
    return saveProgress(this.shift);
  }

  /** No batch is running. It is stored with the next save. */
  end(): void {
    if (this.hasBegun) delete this.shift.memory.attempts[this.key];
    this.hasBegun = false;
  }
}
