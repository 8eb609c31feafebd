export { codeOf, ignore, messageOf } from './errors';
export { InFlight } from './in-flight';
export { LONGEST_TIMER_MS, pause, within } from './timing';
