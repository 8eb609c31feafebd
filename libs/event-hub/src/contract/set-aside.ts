import type { PipelineAddress } from './messages';

/** `run` is the input of a failed run that no message started; `records` is a batch of error records. */
export type SetAsideKind = 'event' | 'command' | 'execute' | 'tick' | 'skipped' | 'run' | 'records';

export interface SetAsideMessage {
  /** Stays the same from one listing to the next. */
  readonly id: string;
  readonly kind: SetAsideKind;
  /** The queue or file that holds it. */
  readonly place: string;
  readonly reason: string;
  readonly time?: string;
  /** How often an event has run, if it was redelivered. */
  readonly attempts?: number;
  /** The document's JSON text, or the raw body of an unreadable message. Never holds an access token. */
  readonly value: string;
}

export interface SetAsideSelection {
  readonly matches?: (message: SetAsideMessage) => boolean;
  /** Stop after this many matches. */
  readonly limit?: number;
}

/** Messages that could not be handled, kept until someone replays or purges them. */
export interface SetAsideStore {
  /** Resolves once the document is durable. An outage is waited out, until `signal` aborts. */
  add(
    pipeline: PipelineAddress,
    document: { kind: 'run' | 'records'; value: string; reason: string },
    signal?: AbortSignal,
  ): Promise<void>;

  /** Oldest first, one at a time, so that their size and number do not matter. Changes nothing. */
  list(pipeline: PipelineAddress, selection?: SetAsideSelection): AsyncIterable<SetAsideMessage>;

  /** Hands messages back to the pipeline and counts them. An interruption may double one, never lose one. */
  replay(pipeline: PipelineAddress, selection?: SetAsideSelection): Promise<number>;

  /**
   * Replays one message with `input`, which is JSON text, in place of its content. The old message goes only
   * once the new one is durable. Tells whether there was a message with that id.
   */
  replayMended(pipeline: PipelineAddress, id: string, input: string): Promise<boolean>;

  purge(pipeline: PipelineAddress, selection?: SetAsideSelection): Promise<number>;
}
