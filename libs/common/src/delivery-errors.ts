/** Work that fails with this `code` leaves its data at its source. */
export const HANDED_BACK = 'HANDED_BACK';

export const NOBODY_LISTENING = 'nobody was listening';

/** Work could not be finished through no fault of its data, which therefore stays at its source. */
export class HandBackError extends Error {
  override readonly name = 'HandBackError';
  readonly code = HANDED_BACK;
  /** False only where a sink knows that it has sent nothing. */
  readonly mayHaveActed: boolean;

  constructor(message?: string, options?: ErrorOptions & { readonly mayHaveActed?: boolean }) {
    super(message, options);
    this.mayHaveActed = options?.mayHaveActed ?? true;
  }
}

/** A failure of the data: sending the same message again cannot help. */
export class TooLargeError extends Error {
  override readonly name = 'TooLargeError';
  readonly code = 'MESSAGE_TOO_LARGE';

  constructor(
    readonly bytes: number,
    readonly limit: number,
  ) {
    super(`The message has ${bytes} bytes, over the message size limit of ${limit}`);
  }
}

export class RequestTimeoutError extends Error {
  override readonly name = 'RequestTimeoutError';
  readonly code = 'REQUEST_TIMEOUT';

  /** @param detail What is known of the cause, such as that nobody was listening. */
  constructor(
    timeoutMs: number,
    readonly detail?: string,
  ) {
    super(`No reply within ${timeoutMs / 1000} s${detail ? `: ${detail}` : ''}`);
  }

  get mayHaveArrived(): boolean {
    return this.detail !== NOBODY_LISTENING;
  }
}
