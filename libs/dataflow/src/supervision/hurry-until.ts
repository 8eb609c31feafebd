import { ignore } from '@dataflow-host/common';
import type { Stop } from '../run/active-runs';
import { ABANDON_AFTER_MS } from '../run/hosted-run';

const LOOK_EVERY_MS = 50;
/** After the last run has ended, its source still has to take the message back. */
const GIVE_UP_AFTER_MS = ABANDON_AFTER_MS + 500;

/**
 * Every stop works this way: it waits for `stopped`, and meanwhile calls `hurry`, which interrupts the runs
 * whose time is up. Shortly after the deadline it waits no longer, and resolves with false.
 */
export function hurryUntil(stopped: Promise<unknown>, stop: Stop, hurry: () => void): Promise<boolean> {
  let timer: NodeJS.Timeout;
  return new Promise<boolean>((resolve) => {
    timer = setInterval(() => {
      hurry();
      if (performance.now() > stop.deadline + GIVE_UP_AFTER_MS) resolve(false);
    }, LOOK_EVERY_MS);
    // A pause has no deadline, and must not keep the process alive.
    if (stop.deadline === Infinity) timer.unref();
    void stopped.catch(ignore).then(() => resolve(true));
  }).finally(() => clearInterval(timer));
}
