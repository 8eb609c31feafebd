import { messageOf } from '@dataflow-host/common';
import {
  type Json,
  type NodeInfo,
  type RecordCounts,
  type RejectedRecord,
  stringifyJson,
} from '@dataflow-host/pipeline';
import { type Excerpt, secrets } from './secrets';

const MOST_ENTRIES = 100;
const LONGEST_RECORD = 8192;
const LONGEST_MESSAGE = 2048;
/** In a flood of errors, most are pushed out by later ones within this time, and need no excerpt. */
const EXCERPT_AFTER_MS = 100;

export interface PastRun {
  /** Absent until someone asks: making an id for every run would slow the quick ones. */
  id: string | undefined;
  /** On the clock of `performance.now`. */
  readonly startedAt: number;
  readonly durationMs: number;
  readonly records: RecordCounts;
  readonly traceParent: string | undefined;
  readonly businessKey?: string;
  /** Present if the run failed. */
  readonly error: string | undefined;
}

export type NodeName = Pick<NodeInfo, 'id' | 'type' | 'description'>;

/** A rejected record in a form that is safe to show and holds on to no document. */
export interface RejectionExcerpt {
  readonly code: string;
  readonly message: string;
  readonly node?: NodeName;
  readonly record: Excerpt;
}

export interface PastError extends RejectionExcerpt {
  readonly sequence: number;
  readonly time: string;
  readonly runId: string;
  readonly businessKey?: string;
  readonly file?: string;
  readonly line?: number;
  readonly fate: 'error-pipeline' | 'set-aside' | 'redelivery' | 'caller';
}

class Ring<Entry> {
  private readonly entries: Entry[] = [];
  private next = 0;

  add(entry: Entry): void {
    this.entries[this.next] = entry;
    if (++this.next === MOST_ENTRIES) this.next = 0;
  }

  get newest(): Entry | undefined {
    return this.entries.at(this.next - 1);
  }

  newestFirst(): Entry[] {
    return [...this.entries.slice(this.next), ...this.entries.slice(0, this.next)].reverse();
  }
}

/** An error whose record is still whole and unmasked. */
type FreshError = RejectedRecord & Pick<PastError, 'sequence' | 'time' | 'runId' | 'businessKey' | 'fate'>;

/** A pipeline's latest runs and error records, bounded in count and in size. */
export class RunHistory {
  readonly runs = new Ring<PastRun>();
  private readonly pastErrors = new Ring<PastError>();
  private fresh?: Ring<FreshError>;
  private errorCount = 0;

  /** Newest first. */
  get errors(): PastError[] {
    this.takeExcerpts();
    return this.pastErrors.newestFirst();
  }

  addErrors(
    runId: string,
    rejections: readonly RejectedRecord[],
    fate: PastError['fate'],
    businessKeys: readonly (string | undefined)[] = [],
  ): void {
    if (!this.fresh) setTimeout(() => this.takeExcerpts(), EXCERPT_AFTER_MS).unref();
    const fresh = (this.fresh ??= new Ring());
    const time = new Date().toISOString();
    rejections.forEach(({ code, message, node, record, file, line }, index) => {
      const [sequence, businessKey] = [++this.errorCount, businessKeys[index]];
      fresh.add({ sequence, time, runId, businessKey, code, message, node, record, file, line, fate });
    });
  }

  private takeExcerpts(): void {
    for (const error of this.fresh?.newestFirst().reverse() ?? [])
      this.pastErrors.add({ ...error, ...excerptOf(error), file: secrets.mask(error.file) });
    this.fresh = undefined;
  }
}

export function nameOf({ id, type, description }: NodeInfo): NodeName {
  return { id, type, description };
}

export function excerptOf({ code, message, node, record }: RejectedRecord): RejectionExcerpt {
  return {
    code,
    message: describeFailure(message),
    node: node && nameOf(node),
    record: recordExcerpt(record),
  };
}

/** No run is there to fail, so a record that is too large to be written is left out. */
function recordExcerpt(record: Json): Excerpt {
  try {
    return secrets.excerpt(stringifyJson(record), LONGEST_RECORD);
  } catch {
    return { text: '', isTruncated: true };
  }
}

/** An error's message may quote the data, so it is masked and bounded as data is. */
export function describeFailure(failure: unknown): string {
  const { text, isTruncated } = secrets.excerpt(messageOf(failure), LONGEST_MESSAGE);
  return isTruncated ? `${text}…` : text;
}
