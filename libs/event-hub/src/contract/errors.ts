/** Thrown by a handler that could not finish through no fault of the message, which then stays at its source. */
export class HandBackError extends Error {
  override readonly name = 'HandBackError';
  readonly code = 'HANDED_BACK';
}

/** Thrown by the handler of an event whose failure may pass. See `EventDelivery.mayRedeliver`. */
export class RedeliverError extends Error {
  override readonly name = 'RedeliverError';
}

export class CommandTimeoutError extends Error {
  override readonly name = 'CommandTimeoutError';
  readonly code = 'COMMAND_TIMEOUT';

  /** @param detail What is known of the cause, such as "nobody was listening". */
  constructor(
    readonly timeoutMs: number,
    readonly detail?: string,
  ) {
    super(`No reply within ${timeoutMs / 1000} s${detail ? `: ${detail}` : ''}`);
  }

  get mayHaveArrived(): boolean {
    return this.detail !== NOBODY_LISTENING;
  }
}

/** A failure of the data: sending the same message again cannot help. */
export class MessageTooLargeError extends Error {
  override readonly name = 'MessageTooLargeError';
  readonly code = 'MESSAGE_TOO_LARGE';

  constructor(bytes: number, limit: number) {
    super(`The message has ${bytes} bytes, over the message size limit of ${limit}`);
  }
}

export const NOBODY_LISTENING = 'nobody was listening';
