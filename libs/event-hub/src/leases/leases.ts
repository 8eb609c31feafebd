import type { Lease } from '../contract/coordination';
import { type Acquire, type Claim, CompetingLease } from './competing-lease';

/** The leases of one hub. Each first wins its name within the process, where a reload makes two of them. */
export class Leases {
  private readonly leases = new Set<Lease>();
  private readonly releases = new Map<string, Promise<void>>();

  /** `amongReplicas` is the second step, where there are any. */
  compete(name: string, work: (held: AbortSignal) => Promise<void>, amongReplicas?: Acquire): Lease {
    const acquire: Acquire = async (closed, standBy) => {
      const local = await this.lock(name, closed, standBy);
      const shared = await amongReplicas?.(closed, standBy).catch(async (error: unknown) => {
        await local.release();
        throw error;
      });
      const release = async () => {
        await shared?.release();
        await local.release();
      };
      return { lost: shared?.lost, release };
    };
    const lease = new CompetingLease(name, acquire, work);
    for (const known of this.leases) if (known.state === 'closed') this.leases.delete(known);
    this.leases.add(lease);
    return lease;
  }

  /** Does not wait for the work to end. */
  abortAll(): void {
    for (const lease of this.leases) void lease.close();
  }

  private async lock(name: string, closed: AbortSignal, standBy: () => void): Promise<Claim> {
    for (let held = this.releases.get(name); held; held = this.releases.get(name)) {
      standBy();
      await Promise.race([held, new Promise((resolve) => closed.addEventListener('abort', resolve))]);
      closed.throwIfAborted();
    }
    let wakeOthers: () => void;
    this.releases.set(name, new Promise((resolve) => (wakeOthers = resolve)));
    return {
      release: () => {
        this.releases.delete(name);
        wakeOthers();
      },
    };
  }
}
