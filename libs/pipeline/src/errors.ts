import { messageOf } from '@dataflow-host/common';
import type { NodeInfo } from './run/node-info';

export interface DataErrorOptions extends ErrorOptions {
  /** The same data may succeed later, as after a server's error. */
  readonly isTransient?: boolean;
  /** The node may have changed something beyond the document all the same, as when an answer was lost. */
  readonly mayHaveActed?: boolean;
}

/** The data does not fit what a node needs. `code` stays the same across releases. */
export class DataError extends Error {
  override readonly name: string = 'DataError';
  readonly isTransient: boolean;
  readonly mayHaveActed: boolean;

  constructor(
    readonly code: string,
    message: string,
    options?: DataErrorOptions,
  ) {
    super(message, options);
    this.isTransient = options?.isTransient ?? false;
    this.mayHaveActed = options?.mayHaveActed ?? false;
  }
}

/** Whether waiting can mend a run's failure. An error that is not a `DataError` does not blame the data, so it may. */
export function isTransient(failure: unknown): boolean {
  const cause = failure instanceof DataPipelineException ? failure.cause : failure;
  return !(cause instanceof DataError) || cause.isTransient;
}

/** A node may have had an effect that must not happen twice, so only a person may run the input again. */
export function isOutcomeUnknown(failure: unknown): boolean {
  const cause = failure instanceof DataPipelineException ? failure.cause : failure;
  return cause instanceof DataError && cause.mayHaveActed && !cause.isTransient;
}

/** A node failed. Named as in OctoMesh. */
export class DataPipelineException extends Error {
  override readonly name = 'DataPipelineException';
  readonly code: string;
  /** What went wrong, without the place. */
  readonly reason: string;
  private nodePath: string;

  constructor(
    readonly node: NodeInfo,
    cause: unknown,
  ) {
    super('', { cause });
    this.code = cause instanceof DataError ? cause.code : 'NODE_FAILED';
    this.reason = messageOf(cause);
    this.nodePath = '';
    this.within(node.type);
  }

  /** Adds an enclosing node or loop round to the place, as the failure travels outwards. */
  within(segment: string): this {
    this.nodePath = `/${segment}${this.nodePath}`;
    const description = this.node.description ? ` (${this.node.description})` : '';
    this.message = `Error in node 'PipelineExecution${this.nodePath}'${description}: ${this.reason}`;
    return this;
  }
}
