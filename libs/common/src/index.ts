export * from './delivery-errors';
export { codeOf, ignore, messageOf } from './errors';
export { InFlight } from './in-flight';
export { backOffMs, LONGEST_TIMER_MS, pause, within } from './timing';
export { NotSentError, webFetch } from './web-fetch';
export { forEachAtMost } from './concurrency';
