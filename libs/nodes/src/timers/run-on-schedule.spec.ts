import { HandBackError } from '@dataflow-host/common';
import { CronExpression } from '@dataflow-host/dataflow';
import { TimeZone } from '../values';
import { runOnSchedule } from './run-on-schedule';
import { Schedule } from './schedule';

// Jest's clock does not reach `node:timers/promises`.
jest.mock('@dataflow-host/common', () => ({
  ...jest.requireActual('@dataflow-host/common'),
  pause: (ms, signal) =>
    new Promise((resolve) => {
      setTimeout(resolve, ms);
      signal.addEventListener('abort', resolve);
    }),
}));

const node: any = { label: 'FromSchedule@1', logger: { warn: jest.fn(), error: jest.fn() } };
const pass = (seconds) => jest.advanceTimersByTimeAsync(seconds * 1000);
let ran, stored;

beforeEach(() => {
  jest.useFakeTimers({ now: 1000 });
  node.logger.warn.mockClear();
  [ran, stored] = [[], undefined];
});
afterEach(() => jest.useRealTimers());

/** Starts a replica that stands by. `lead` gives it the lease for some seconds. */
function replica({ cron = '*/10 * * * * *', during = async () => {}, ...options }: any = {}) {
  let work;
  const schedule = new Schedule([new CronExpression(cron)], TimeZone.named('UTC'));
  const fire = (time) => during().then(() => ran.push(time / 1000));
  runOnSchedule(
    { schedule, catchUp: true, mostAtOnce: 1, fire, ...options },
    { exclusively: (given): any => (work = given) },
    node,
  );
  return {
    async lead(seconds) {
      const held = new AbortController();
      const ended = work(held.signal, { read: async () => stored, write: async (text) => (stored = text) });
      await pass(seconds);
      held.abort();
      await ended;
    },
  };
}

describe('runOnSchedule', () => {
  it.each([true, false])('runs every time of a takeover once, with catchUp %s', async (catchUp) => {
    const [first, second] = [replica({ catchUp }), replica({ catchUp })];
    await first.lead(12);
    await pass(20);
    await second.lead(10);
    expect(ran).toEqual([10, 20, 30, 40]);
    expect(node.logger.warn).not.toHaveBeenCalled();
  });

  it.each([
    [true, [1000, 1010], '00:16:30'],
    [false, [1010], '00:16:40'],
  ])('after a stop of all replicas, with catchUp %s, runs %j', async (catchUp, times, lastSkipped) => {
    await replica({ catchUp }).lead(2);
    await pass(1000);
    await replica({ catchUp }).lead(10);
    expect(ran).toEqual(times);
    expect(node.logger.warn.mock.calls).toEqual([
      [expect.stringMatching(`skips .*00:00:10.* to .*${lastSkipped}`)],
    ]);
  });

  it('has missed nothing when it is new or changed', async () => {
    await pass(100);
    await replica().lead(2);
    await pass(100);
    await replica({ cron: '*/20 * * * * *' }).lead(2);
    expect(ran).toEqual([]);
  });

  it('leaves a run that was interrupted to the next replica', async () => {
    await replica({ during: () => Promise.reject(new HandBackError('down')) }).lead(12);
    await replica().lead(1);
    expect(ran).toEqual([10]);
  });

  it.each([
    [{}, [10, 30, 40]],
    [{ catchUp: false }, [10, 40]],
    [{ skipsWhileBusy: true }, [10, 40]],
    [{ mostAtOnce: 2 }, [20, 30, 10, 40]],
  ])('with %j and a slow first run, runs %j', async (options, times) => {
    const during = jest
      .fn(async () => {})
      .mockImplementationOnce(() => new Promise((end) => setTimeout(end, 25_000)));
    await replica({ ...options, during }).lead(42);
    expect(ran).toEqual(times);
  });

  it.each(['{', '{"version":2}', '{"version":1,"schedule":"UTC; */10 * * * * *","doneUntil":1e12}'])(
    'goes on with the state %s',
    async (text) => {
      stored = text;
      await replica().lead(12);
      expect(ran).toEqual([10]);
    },
  );
});
