import { ignore } from '@dataflow-host/common';
import type {
  CommandContext,
  EventDelivery,
  Inbox,
  IncomingMessage,
  Lease,
  PipelineAddress,
  StateStore,
  Subscription,
} from '@dataflow-host/event-hub';
import type { EffectWatcher, Json, NodeOptions, NodeProvider, RejectedRecord } from '@dataflow-host/pipeline';

/** A node of `kind: 'trigger'`. */
export type Trigger<Options extends NodeOptions> = NodeProvider<Options, Source>;

/** Starts a trigger. It must not wait for whatever it reads from, which may be down. */
export interface Source {
  (host: TriggerHost): RunningSource | Promise<RunningSource>;
  /** Called while the pipeline may not start, for a trigger that can tell its callers to come back later. */
  readonly turnAway?: () => void;
}

export interface RunningSource {
  /** The host is ready when no source is `starting`. A source that is down reports a node outage instead. */
  readonly state: 'starting' | 'running' | 'standing-by';
  readonly reason?: string;
  /** With `--once`: resolves when all that the source held has been run, and rejects if it could not be. */
  readonly drained?: Promise<void>;
  /**
   * For a source that other runs of this host may be waiting on: stops the part that they do not need.
   * Such a source is closed last.
   */
  windDown?(): Promise<void>;
  /** Stops taking work and resolves when the work in hand is done. */
  close(): Promise<void>;
}

/** What a caller from outside the host gets. It holds none of the secrets that the run took from configurations. */
export interface CallerAnswer {
  readonly status: number;
  readonly headers?: Readonly<Record<string, string>>;
  readonly body: Json | undefined;
  /** The body is the final document, and no value that `Respond@1` has picked. */
  readonly isDocument: boolean;
}

export interface RunRequest {
  /** The document, or JSON text for it. */
  readonly input: Json | { readonly text: string | null };
  /**
   * Who deals with a run that fails. With `error-route` it goes to the error pipeline or is set aside, and
   * `run` resolves with undefined. With `caller` it rejects, and whoever sent the data is told. With
   * `source` it goes to the error pipeline if there is one, and rejects otherwise.
   */
  readonly onFailure: 'error-route' | 'caller' | 'source';
  /** A timer caused the run, so nothing else holds what it fetched: its errors wait until they can be stored. */
  readonly hasNoSource?: boolean;
  /** For a source that would send the whole input again: the run's errors wait until they can be stored. */
  readonly waitsForErrorStore?: boolean;
  /** Interrupts the run, which then rejects with `HandBackError`. Within `exclusively`, a lost lease does so. */
  readonly signal?: AbortSignal;
  /** A person has sent the input again, after it was set aside. */
  readonly isReplay?: boolean;
  /** The same when the same input is delivered again; the ids of error records rest on it. */
  readonly key?: string;
  /** How many records the trigger read for this run, `rejected` included. */
  readonly recordCount?: number;
  /** Records that the trigger could not read. They join the run's own error records. */
  readonly rejected?: readonly RejectedRecord[];
  /** Only report `rejected`, and run no node. */
  readonly skipNodes?: boolean;
  readonly isDryRun?: boolean;
  readonly traceParent?: string;
  readonly traceState?: string;
  /** The event or command that caused the run. */
  readonly message?: IncomingMessage;
  /** Present for an event. If it may be redelivered, a failure that can pass rejects with `RedeliverError`. */
  readonly delivery?: EventDelivery;
  /** Present if another pipeline waits for the result. */
  readonly command?: CommandContext;
  /** Is told of what the run's nodes do beyond the document. */
  readonly effects?: EffectWatcher;
  /** Called when the run begins, before its first node. */
  readonly onStart?: (runId: string) => void;
  /** Called when the run has succeeded. */
  readonly onAnswer?: (answer: CallerAnswer) => void;
}

/** A trigger's view of its running pipeline. */
export interface TriggerHost {
  readonly address: PipelineAddress;
  /** The events, commands and requests for the pipeline. */
  readonly inbox: Inbox;
  /** How many runs the pipeline does at once. Further ones wait, in order. */
  readonly concurrency: number;
  /** The cron expressions that an ImportRt file gives for the pipeline. */
  readonly schedules: readonly string[];
  /** No other pipeline of the DataFlow, on any host, has or may have a trigger of this type. */
  readonly isSoleOfItsType: boolean;
  /** `--once`: read what the source holds now, and no more. */
  readonly isOnce: boolean;

  /**
   * Runs the pipeline. Resolves with the final document when all that the run sent, its error records
   * included, is confirmed; only then may the source forget the data. Rejects with `HandBackError` if the
   * run was interrupted, and the data must stay at the source.
   */
  run(request: RunRequest): Promise<Json | undefined>;

  /** Does `work` on one replica at a time, until its signal aborts. If the lease is lost, the trigger's runs are interrupted. */
  exclusively(work: (held: AbortSignal, state: StateStore) => Promise<void>): Lease;
}

/** Presents subscriptions and leases as one source. */
export function sourceOf(parts: readonly (Subscription | Lease)[], drained?: Promise<void>): RunningSource {
  const inState = (state: string): Subscription | Lease | undefined =>
    parts.find((part) => part.state === state);
  const laggard = (): Subscription | Lease | undefined => inState('starting') ?? inState('standing-by');
  // It may fail before the host has started all pipelines and asks.
  drained?.catch(ignore);
  return {
    get state() {
      return (laggard()?.state ?? 'running') as RunningSource['state'];
    },
    get reason() {
      const part = laggard();
      const usual = part?.state === 'standing-by' ? 'another replica does this work' : undefined;
      return (part as Subscription | undefined)?.reason ?? usual;
    },
    drained,
    close: async () => void (await Promise.all(parts.map((part) => part.close()))),
  };
}
