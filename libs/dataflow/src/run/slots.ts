interface Waiter {
  readonly admit: () => void;
  next?: Waiter;
}

/** A concurrency limit. Those who wait are admitted in order. */
export class Slots {
  private first?: Waiter;
  private last?: Waiter;

  constructor(private free: number) {}

  /** Returns a promise only if the caller has to wait. */
  acquire(): Promise<void> | undefined {
    if (this.free > 0) return void this.free--;
    return new Promise((admit) => {
      const waiter = { admit };
      if (this.first) this.last!.next = waiter;
      else this.first = waiter;
      this.last = waiter;
    });
  }

  /** Takes back a slot that was given up for a wait, even if that exceeds the limit for a while. */
  reclaim(): void {
    this.free--;
  }

  release(): void {
    const waiter = this.first;
    if (!waiter || this.free < 0) return void this.free++;
    this.first = waiter.next;
    waiter.admit();
  }
}
