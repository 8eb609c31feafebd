import { BATCHES_IN_FLIGHT } from '../../connector';

const MOST_IN_FLIGHT = 16;
/** A tenth of the time between two saves of progress, so it adds little to what a crash repeats. */
const QUICK_MS = 25;

/**
 * How many batches of a file may be unconfirmed. A quick pipeline gets more, or it would spend its time waiting
 * for the disk or the broker to confirm the usual few.
 */
export class ReadAhead {
  batches = BATCHES_IN_FLIGHT;

  /** @param milliseconds From the start of a batch's run to its confirmation. */
  observe(milliseconds: number): void {
    const wanted = milliseconds < QUICK_MS ? this.batches + 1 : (this.batches * QUICK_MS) / milliseconds;
    this.batches = Math.min(Math.max(Math.floor(wanted), BATCHES_IN_FLIGHT), MOST_IN_FLIGHT);
  }
}
