import { HandBackError } from '@dataflow-host/common';
import { DataError } from '../errors';

/** Is told of what nodes do beyond the document, and so knows whether they can run again. */
export class EffectWatcher {
  /** Something has happened, or may have, that must not happen twice. */
  hasActed = false;

  /** @param forbidsRepeats What may have had its effect must not be tried again. */
  constructor(readonly forbidsRepeats = false) {}

  /**
   * Runs `action`. It has had its effect unless it fails with a `DataError` or a `HandBackError` that is not
   * `mayHaveActed`.
   * @param isIdempotent Running it twice does no harm.
   */
  async watch<T>(action: () => T | Promise<T>, isIdempotent = false): Promise<T> {
    let hasActed = !isIdempotent;
    try {
      return await action();
    } catch (error) {
      const isTelling =
        error instanceof HandBackError || (error instanceof DataError && error.code !== 'RUN_TIMEOUT');
      if (isTelling && !error.mayHaveActed) hasActed = false;
      throw error;
    } finally {
      this.hasActed ||= hasActed;
    }
  }

  /** Says that a node now waits for its destination, and will do nothing until its next `watch`. */
  noteWaiting(): void {}
}

/** For a sink that is interrupted: rethrows `error`, and tells the watcher whether anything may have been sent. */
export function rethrowWithEffect(error: unknown, mayHaveActed: boolean): never {
  throw error instanceof HandBackError ? new HandBackError(error.message, { mayHaveActed }) : error;
}
