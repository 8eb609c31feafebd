import type { Run } from '@dataflow-host/pipeline';

export interface Place {
  /** Resolves when all earlier batches have left the line. */
  readonly turn: Promise<void>;
  readonly leave: () => void;
}

/** Batches travel on connections of their own, where a small one would overtake a large one. So they take turns. */
export class BatchLine {
  private last = Promise.resolve();

  join(run: Run): Place {
    let leave!: () => void;
    const left = new Promise<void>((resolve) => (leave = resolve));
    // The batch ahead has a time limit of its own, or shows an outage.
    const turn = this.last.then(run.beginWait('confirms'));
    this.last = turn.then(() => left);
    return { turn, leave };
  }
}
