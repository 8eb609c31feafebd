import { secrets } from '@dataflow-host/dataflow';
import type { SetAsideMessage } from '@dataflow-host/event-hub';

export interface SetAsideFilter {
  readonly ids?: readonly string[];
  /** Text that the reason or the content holds, in any letter case. */
  readonly filter?: string;
  /** ISO 8601. A message without a time does not match. */
  readonly since?: string;
}

export function matcherOf({ ids, filter, since }: SetAsideFilter): (message: SetAsideMessage) => boolean {
  const wanted = ids && new Set(ids);
  const holds = (text: string): boolean => text.toLowerCase().includes(filter!.toLowerCase());
  // A match inside a secret would let someone guess it letter by letter.
  const shows = (text: string): boolean => holds(text) && holds(secrets.mask(text));
  return ({ id, time = '', reason, value }) =>
    (!wanted || wanted.has(id)) &&
    (!since || Date.parse(time) >= Date.parse(since)) &&
    (!filter || shows(reason) || shows(value));
}
