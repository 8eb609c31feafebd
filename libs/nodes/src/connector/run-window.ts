import { ignore } from '@dataflow-host/common';

/** Runs that are under way at once, and are acknowledged to their source in the order in which they began. */
export class RunWindow {
  private readonly runs: { readonly run: Promise<unknown>; readonly acknowledged: Promise<void> }[] = [];

  /** Runs that are not acknowledged yet. */
  get size(): number {
    return this.runs.length;
  }

  /** `acknowledge` is called once `run` and all before it are confirmed. After a failure it is called for none. */
  add(run: Promise<unknown>, acknowledge: () => unknown): Promise<void> {
    const earlier = this.runs.at(-1)?.acknowledged;
    const acknowledged = (async () => {
      await earlier;
      await run;
      await acknowledge();
      this.runs.shift();
    })();
    // Their failures are met in `downTo`.
    run.catch(ignore);
    acknowledged.catch(ignore);
    this.runs.push({ run, acknowledged });
    return acknowledged;
  }

  /** Waits until no more than `size` are left. If one fails, it waits for the later ones too and then throws. */
  async downTo(size: number): Promise<void> {
    try {
      while (this.runs.length > size) await this.runs[0]!.acknowledged;
    } catch (error) {
      await Promise.allSettled(this.runs.map(({ run }) => run));
      throw error;
    }
  }
}
