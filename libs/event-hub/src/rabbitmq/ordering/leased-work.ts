import { ignore } from '@dataflow-host/common';
import type { Lease } from '../../contract/coordination';
import type { OrderedPipeline } from './ordered-pipeline';

/** Work under a lease that can end in good order: the work stops first, and the lease is given up after it. */
export class LeasedWork {
  private readonly lease: Lease;
  private readonly stopped = new AbortController();
  private working?: Promise<void>;

  constructor(
    pipeline: OrderedPipeline,
    name: string,
    work: (held: AbortSignal, stopped: AbortSignal) => Promise<void>,
  ) {
    this.lease = pipeline.lease(name, (held) => (this.working = work(held, this.stopped.signal)));
  }

  get state(): Lease['state'] {
    return this.lease.state;
  }

  async close(): Promise<void> {
    this.stopped.abort();
    await this.working?.catch(ignore);
    await this.lease.close();
  }
}
