import { JsonObject } from '../document/json-object';
import { DataError } from '../errors';
import type { JsonContainer } from './path-step';

/** A `DataError` that says which of a path's matches it arose in. */
export class MatchError extends DataError {
  private constructor(
    private readonly original: DataError,
    private readonly steps: string,
  ) {
    super(original.code, `${original.message} (in $${steps})`);
  }

  /** Adds one step to the place, as the error travels towards the root. */
  static within(container: JsonContainer, slot: number, error: DataError): MatchError {
    const step = container instanceof JsonObject ? `.${container.keys[slot]}` : `[${slot}]`;
    return error instanceof MatchError
      ? new MatchError(error.original, step + error.steps)
      : new MatchError(error, step);
  }
}
