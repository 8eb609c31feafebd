import type { Claim } from '../local/competing.lease';

/** Leases within one process: a reloaded pipeline waits for its predecessor to let go. */
export class LocalLocks {
  private readonly releases = new Map<string, Promise<void>>();

  async acquire(name: string, closed: AbortSignal, standBy: () => void): Promise<Claim> {
    const aborted = new Promise((resolve) => closed.addEventListener('abort', resolve));
    for (let held = this.releases.get(name); held; held = this.releases.get(name)) {
      standBy();
      await Promise.race([held, aborted]);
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
