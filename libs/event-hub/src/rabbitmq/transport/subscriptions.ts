import type { SubscribeOptions, Subscription } from '../../contract/transport';

/** Enough to keep every slot busy while acks travel, and no more, so that replicas share the work. */
export const prefetchFor = ({ concurrency }: SubscribeOptions) => concurrency * 2 + 2;

/** Shows the state of `main`, and closes the other parts with it. */
export function withParts(
  main: Subscription,
  partsToClose: () => (Subscription | undefined)[],
): Subscription {
  return {
    get state() {
      return main.state;
    },
    get reason() {
      return main.reason;
    },
    async close() {
      await Promise.all([main, ...partsToClose()].flatMap((part) => part?.close() ?? []));
    },
  };
}
