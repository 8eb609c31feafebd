const PERIOD_MS = 250;

/** Tells whether a window of messages is worked off within a fraction of a second. */
export class Pace {
  isFast = false;
  private since = 0;
  private settled = 0;

  constructor(private readonly window: number) {}

  count(now: number): void {
    this.settled++;
    const elapsed = now - this.since;
    if (elapsed < PERIOD_MS) return;
    // Falling back takes a quarter of that pace, so that the verdict does not flutter.
    this.isFast = (this.settled * PERIOD_MS) / elapsed >= (this.isFast ? this.window / 4 : this.window);
    this.since = now;
    this.settled = 0;
  }
}
