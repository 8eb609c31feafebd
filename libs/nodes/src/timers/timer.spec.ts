import { HandBackError } from '@dataflow-host/common';
import { runOnTimer } from './timer';

const everyMillisecond = (mostAtOnce) => ({ first: Date.now(), nextAfter: (time) => time + 1, mostAtOnce });

const node: any = { label: 'FromPolling@1', logger: { error: jest.fn(), warn: jest.fn() } };
beforeEach(() => node.logger.error.mockClear());

describe('runOnTimer', () => {
  it('goes on after a turn that fails', async () => {
    const held = new AbortController();
    const fire = jest.fn(async () => {
      if (fire.mock.calls.length === 3) held.abort();
      throw new Error('failed');
    });
    await runOnTimer(everyMillisecond(1), fire, held.signal, node);
    expect(fire).toHaveBeenCalledTimes(3);
  });

  it.each([
    [new Error('the disk is full'), [[expect.stringMatching(/^FromPolling@1: .* the disk is full$/)]]],
    [new HandBackError('The host is shutting down'), []],
  ])('logs a turn that rejects with %p, unless it was interrupted', async (error, logged) => {
    const held = new AbortController();
    const fire = () => {
      held.abort();
      return Promise.reject(error);
    };
    await runOnTimer(everyMillisecond(1), fire, held.signal, node);
    expect(node.logger.error.mock.calls).toEqual(logged);
  });

  it('takes a turn again that was handed back, though the next is far off', async () => {
    const held = new AbortController();
    const fire = jest
      .fn(async () => held.abort())
      .mockRejectedValueOnce(new HandBackError('The sink is down'));
    await runOnTimer({ ...everyMillisecond(1), nextAfter: () => Infinity }, fire, held.signal, node);
    expect(fire).toHaveBeenCalledTimes(2);
    expect(node.logger.warn.mock.calls).toEqual([[expect.stringContaining('The sink is down')]]);
  });

  it('skips turns at its limit, and ends only after those under way', async () => {
    const held = new AbortController();
    const finishers = [];
    let turns = 0;
    const nextAfter = (time) => {
      if (++turns === 6) held.abort();
      return time + 1;
    };
    const fire = () => new Promise((finish) => finishers.push(finish));
    const ended = jest.fn();
    const running = runOnTimer({ ...everyMillisecond(2), nextAfter }, fire, held.signal, node).then(ended);

    await new Promise((resolve) => held.signal.addEventListener('abort', () => setImmediate(resolve)));
    expect(finishers).toHaveLength(2);
    expect(ended).not.toHaveBeenCalled();
    finishers.forEach((finish) => finish());
    await running;
  });
});
