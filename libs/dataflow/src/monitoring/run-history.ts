import { messageOf } from '@dataflow-host/common';
import {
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

/** The errors of one run, which still hold on to its document. */
interface FreshErrors extends Pick<PastError, 'runId' | 'fate'> {
  readonly rejections: readonly RejectedRecord[];
  readonly businessKeys: readonly (string | undefined)[];
  /** How many errors came before them. */
  readonly first: number;
  readonly time: number;
}

/** A pipeline's latest runs and error records, bounded in count and in size. */
export class RunHistory {
  readonly runs = new Ring<PastRun>();
  private readonly pastErrors = new Ring<PastError>();
  private readonly fresh: FreshErrors[] = [];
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
    const { fresh } = this;
    if (fresh.length === 0) setTimeout(() => this.takeExcerpts(), EXCERPT_AFTER_MS).unref();
    fresh.push({ runId, rejections, fate, businessKeys, first: this.errorCount, time: Date.now() });
    this.errorCount += rejections.length;
    while (fresh[1] && this.errorCount - fresh[1].first >= MOST_ENTRIES) fresh.shift();
  }

  private takeExcerpts(): void {
    for (const { runId, rejections, fate, businessKeys, first, time } of this.fresh.splice(0)) {
      for (let index = Math.max(0, rejections.length - MOST_ENTRIES); index < rejections.length; index++) {
        const rejection = rejections[index]!;
        this.pastErrors.add({
          sequence: first + index + 1,
          time: new Date(time).toISOString(),
          runId,
          businessKey: businessKeys[index],
          ...excerptOf(rejection),
          file: secrets.mask(rejection.file),
          line: rejection.line,
          fate,
        });
      }
    }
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
    record: secrets.excerpt(stringifyJson(record), LONGEST_RECORD),
  };
}

/** An error's message may quote the data, so it is masked and bounded as data is. */
export function describeFailure(failure: unknown): string {
  const { text, isTruncated } = secrets.excerpt(messageOf(failure), LONGEST_MESSAGE);
  return isTruncated ? `${text}…` : text;
}
