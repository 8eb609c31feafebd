import { runOnTimer } from './timer';

const everyMillisecond = (mostAtOnce) => ({ first: Date.now(), nextAfter: (time) => time + 1, mostAtOnce });

describe('runOnTimer', () => {
  it('goes on after a turn that fails', async () => {
    const held = new AbortController();
    const fire = jest.fn(async () => {
      if (fire.mock.calls.length === 3) held.abort();
      throw new Error('failed');
    });
    await runOnTimer(everyMillisecond(1), fire, held.signal);
    expect(fire).toHaveBeenCalledTimes(3);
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
    const running = runOnTimer({ ...everyMillisecond(2), nextAfter }, fire, held.signal).then(ended);

    await new Promise((resolve) => held.signal.addEventListener('abort', () => setImmediate(resolve)));
    expect(finishers).toHaveLength(2);
    expect(ended).not.toHaveBeenCalled();
    finishers.forEach((finish) => finish());
    await running;
  });
});
