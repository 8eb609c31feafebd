import {
  DataError,
  DataPipelineException,
  JsonArray,
  JsonNumber,
  JsonObject,
  type NodeInfo,
  type Run,
} from '@dataflow-host/pipeline';

const MOST_LISTED = 5;

/** The rounds of a loop that failed while the others went on. */
export class RoundFailures {
  private readonly failures: { index: number; error: DataPipelineException }[] = [];

  constructor(
    private readonly run: Run,
    private readonly loop: NodeInfo,
  ) {}

  /** As `round`, with its failures kept here. What ends the whole run is not a round's failure, and passes. */
  catching(round: (index: number) => void | Promise<void>): (index: number) => void | Promise<void> {
    return (index) => {
      try {
        return round(index)?.catch((error) => this.add(index, error));
      } catch (error) {
        this.add(index, error);
      }
    };
  }

  toJson(): JsonArray {
    return JsonArray.of(
      this.inOrder().map(({ index, error }) =>
        JsonObject.of({ index: JsonNumber.integer(index), errorType: error.name, message: error.message }),
      ),
    );
  }

  /** Lets the run go on, and fails it at its end if a round failed. */
  failRunLater(rounds: number): void {
    const failures = this.inOrder();
    const [first] = failures;
    if (!first) return;
    const listed = failures.slice(0, MOST_LISTED).map(({ index }) => `[${index}]`);
    const more = failures.length > MOST_LISTED ? `; +${failures.length - MOST_LISTED} more` : '';
    const message = `${failures.length} of ${rounds} iterations failed. Failed indices: ${listed.join(', ')}${more}. First failure: ${first.error.reason}`;
    this.run.lateFailure ??= new DataPipelineException(this.loop, new DataError('ROUNDS_FAILED', message));
  }

  private add(index: number, error: unknown): void {
    this.run.throwIfStopped();
    if (!(error instanceof DataPipelineException)) throw error;
    this.failures.push({ index, error: error.within(`[${index}]`).within(this.loop.type) });
  }

  private inOrder(): typeof this.failures {
    return this.failures.sort((a, b) => a.index - b.index);
  }
}
