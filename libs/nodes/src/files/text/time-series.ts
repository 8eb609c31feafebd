/** After so many steps in one direction, rows that once went the other way count as sorted again. */
const STEPS_TO_TRUST = 3;

/** Is given the instant in whole seconds since 1970, or undefined if nothing tells it. */
type Settle = (instant: number | undefined) => void;

interface Time {
  /** One instant, or the two of a time that the clocks repeat. */
  readonly instants: readonly number[];
  readonly fraction: number;
  readonly settle: Settle;
}

/** The times of one series in the order of their rows, which tells the two passes of a repeated hour apart. */
export class TimeSeries {
  private last?: number;
  /** The last step that was not 0. Negative where the newest row comes first. */
  private step = 0;
  private stepsSinceTurn = Infinity;
  /** Whether two rows in a row have had the same time, as when a file holds several series. */
  private hasRepeats = false;
  /** The first rows of a series that begins within the repeated hour. Later rows tell which pass it is. */
  private waiting: Time[] = [];
  /** How far the clocks go back, if the last row was within the repeated hour. Otherwise 0. */
  private shift = 0;
  /**
   * A meter that stamps an interval with its end closes the first pass with 03:00, and goes on with 02:15. Such
   * rows wait for the next, which tells them from a second pass that is missing.
   */
  private closing: Time[] = [];

  add(instants: readonly number[], fraction: number, settle: Settle): void {
    const time = { instants, fraction, settle };
    if (this.last !== undefined) return this.goOn(time);
    this.waiting.push(time);
    if (instants.length === 1) this.settleBackwards();
    else this.settleIfSteppedBack();
  }

  /** No further row will come. */
  giveUp(): void {
    for (const { settle } of this.waiting.splice(0)) settle(undefined);
    this.settleClosing(0);
  }

  private goOn(time: Time): void {
    const { instants, fraction } = time;
    if (this.closing.length > 0) {
      const isSame = instants[0] === this.closing[0]!.instants[0];
      if (!isSame || !this.hasRepeats) this.settleClosing(isSame || instants.length > 1 ? this.shift : 0);
    }
    const { shift, step } = this;
    if (shift === 0 || instants.length > 1 || instants[0]! + fraction - shift !== this.last! + step)
      return this.follow(time);
    this.closing.push(time);
    if (step < 0) this.settleClosing(shift);
  }

  private settleClosing(shift: number): void {
    for (const time of this.closing.splice(0))
      this.follow({ ...time, instants: [time.instants[0]! - shift] });
  }

  private follow({ instants, fraction, settle }: Time): void {
    this.shift = instants.at(-1)! - instants[0]!;
    const instant = instants.length === 1 ? instants[0] : this.choose(instants, fraction);
    if (instant !== undefined) this.stepTo(instant + fraction);
    settle(instant);
  }

  /** The first of the two that continues the series in its direction. */
  private choose(instants: readonly number[], fraction: number): number | undefined {
    const [earlier, later] = instants as [number, number];
    const last = this.last! - fraction;
    const direction = Math.sign(this.step || earlier - last);
    if (this.stepsSinceTurn < STEPS_TO_TRUST) return undefined;
    const [first, second] = direction < 0 ? [later, earlier] : [earlier, later];
    if (last === first || last === second) {
      // With a row an hour, the same time again is the next hour. With shorter steps it is the same moment.
      const isHourly = Math.abs(this.step) >= later - earlier;
      if (last === second) return this.hasRepeats ? last : undefined;
      if (isHourly) return this.hasRepeats ? undefined : second;
      return this.hasRepeats ? last : undefined;
    }
    if ((first - last) * direction > 0) return first;
    // Clocks go back by most of the hour; a row that is a moment late does not.
    const isLate = Math.abs(first - last) < (later - earlier) / 12;
    return (second - last) * direction > 0 && !isLate ? second : undefined;
  }

  private stepTo(instant: number): void {
    const step = instant - (this.last ?? instant);
    if (step === 0) this.hasRepeats ||= this.last !== undefined;
    else {
      this.stepsSinceTurn = step * this.step < 0 ? 0 : this.stepsSinceTurn + 1;
      this.step = step;
    }
    this.last = instant;
  }

  /** The series has left the repeated hour. Read from there, its first rows are a series like any other. */
  private settleBackwards(): void {
    const times = this.waiting.splice(0);
    const { instants, fraction } = times.at(-1)!;
    const backwards = new TimeSeries();
    for (const time of times.reverse()) backwards.follow(time);
    this.stepTo(instants[0]! + fraction);
  }

  /** Times that rise, fall back and rise again began in the first pass, so they need not wait for its end. */
  private settleIfSteppedBack(): void {
    const [a, b, c, d] = this.waiting.slice(-4).map(({ instants, fraction }) => instants[0]! + fraction);
    if (d === undefined || !(a! < b! && c! <= a! && c! < d)) return;
    const [first, ...rest] = this.waiting.splice(0);
    this.follow({ ...first!, instants: first!.instants.slice(0, 1) });
    this.step = b! - a!;
    for (const time of rest) this.follow(time);
  }
}
