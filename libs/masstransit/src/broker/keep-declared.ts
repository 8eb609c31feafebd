import { ignore } from '../errors';
import { declare, type Topology } from '../wire/topology';
import type { OpenChannel } from './open-channel';

/**
 * Waits as `channel.until` does, and declares `routes` again meanwhile: the broker tells nobody when an
 * exchange or a binding is deleted.
 */
export function keepDeclared(channel: OpenChannel, routes: Topology, everyMs: number, until: AbortSignal) {
  const timer = setInterval(() => void declare(channel.raw, routes).catch(ignore), everyMs).unref();
  return channel.until(until).finally(() => clearInterval(timer));
}
