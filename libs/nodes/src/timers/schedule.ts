import type { CronExpression } from '@dataflow-host/dataflow';
import { SECONDS_PER_DAY, type TimeZone } from '../values';

/** Cron expressions in a time zone. Times are instants, in milliseconds since 1970. */
export class Schedule {
  constructor(
    private readonly crons: readonly CronExpression[],
    private readonly zone: TimeZone,
  ) {}

  /** The same for schedules that are written alike. */
  get id(): string {
    return [this.zone.name, ...this.crons.map(({ text }) => text)].join('; ');
  }

  nextAfter(time: number): number {
    const second = Math.floor(time / 1000);
    return Math.min(...this.crons.map((cron) => this.nextOf(cron, second))) * 1000;
  }

  /** The last time after `from` and up to `until`. It looks back in growing steps, as `from` may be long ago. */
  lastBetween(from: number, until: number): number | undefined {
    for (let span = 1000; ; span *= 2) {
      const start = Math.max(from, until - span);
      let last: number | undefined;
      for (let time = this.nextAfter(start); time <= until; time = this.nextAfter(time)) last = time;
      if (last !== undefined || start === from) return last;
    }
  }

  /**
   * A time that the clocks skip falls due when they jump. One that they repeat falls due the first time only,
   * unless the expression is periodic: "every 15 minutes" goes on through both hours.
   */
  private nextOf(cron: CronExpression, after: number): number {
    const { zone } = this;
    let clock = after + zone.offsetAt(after);
    let next: number;
    do next = zone.firstSecondFrom((clock = cron.nextAfter(clock)));
    while (next <= after);
    if (!cron.isPeriodic) return next;

    const from = Math.max(after, (zone.changeAfter(after, after + SECONDS_PER_DAY) ?? 0) - 1);
    const [, repeat = Infinity] = zone.secondsShowing(cron.nextAfter(from + zone.offsetAt(from + 1)));
    return Math.min(next, repeat);
  }
}
