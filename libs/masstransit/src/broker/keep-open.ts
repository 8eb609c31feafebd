import { backOffMs, codeOf, pause } from '@dataflow-host/common';
import type { OpenChannel } from './open-channel';

export interface ChannelUser<Channel extends OpenChannel> {
  open(signal: AbortSignal): Promise<Channel>;
  /** Sets the channel up and uses it. Resolves when the user is done for good; rejects to get a new one. */
  serve(channel: Channel): Promise<void>;
  onFailure(error: unknown): void;
}

const FIRST_PAUSE_MS = 20;
const LONGEST_PAUSE_MS = 1500;

/**
 * The one recovery path. Whatever went wrong (lost connection, closed channel, cancelled consumer,
 * deleted or locked queue, refused message), the channel is dropped and everything is set up again.
 */
export async function keepOpen<Channel extends OpenChannel>(
  signal: AbortSignal,
  user: ChannelUser<Channel>,
): Promise<void> {
  let failures = 0;
  while (!signal.aborted) {
    const started = performance.now();
    let channel: Channel | undefined;
    try {
      channel = await user.open(signal);
      return await user.serve(channel);
    } catch (error) {
      if (signal.aborted || codeOf(error) === 'CLOSED') return;
      user.onFailure(channel?.reason ?? error);
    } finally {
      await channel?.close();
    }
    if (performance.now() - started > LONGEST_PAUSE_MS) failures = 0;
    await pause(backOffMs(++failures, FIRST_PAUSE_MS, LONGEST_PAUSE_MS), signal);
  }
}
