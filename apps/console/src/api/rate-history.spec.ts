import { extendHistory, NO_HISTORY, recentRate } from './rate-history';

/** What the browser gets at `second`: for each replica, the time of its report and its count of records. */
const poll = (second, reports: Record<string, [number, number]>) => ({ second, reports });
const alone = (second, input) => poll(second, { a: [second, input] });

function samplesOf(...polls) {
  let history = NO_HISTORY;
  for (const { second, reports } of polls) {
    const entries = Object.entries<[number, number]>(reports);
    const replicas = entries.map(([id, [time]]) => ({ id, time: new Date(time * 1000).toISOString() }));
    const runs = { succeeded: 0, failed: 0, unfinished: 0 };
    const shares = entries.map(([replica, [, input]]) => ({
      replica,
      runs,
      records: { input, output: 0, error: 0 },
    }));
    history = extendHistory(
      history,
      { replicas, dataflows: [{ pipelines: [{ id: 'p', shares }] }] },
      1000 + second,
    );
  }
  return history.samples.get('p');
}

describe('the rate history', () => {
  it('weighs each sample by its length', () => {
    expect(recentRate(samplesOf(alone(0, 100), alone(1, 200), alone(4, 200)))).toBe(25);
  });

  it('has no negative rate when a pipeline counts from zero again', () => {
    expect(recentRate(samplesOf(alone(0, 100), alone(1, 0)))).toBe(0);
  });

  it("takes no replica's past for a rate when it joins, and none for a loss when it leaves", () => {
    const samples = samplesOf(alone(0, 0), poll(1, { a: [1, 10], b: [1, 9000] }), poll(2, { b: [2, 9010] }));
    expect(samples.map(({ input }) => input)).toEqual([10, 10]);
  });

  it('adds up replicas whose clocks differ and whose reports come late and out of order', () => {
    const samples = samplesOf(
      poll(0, { a: [0, 0], b: [500, 0] }),
      poll(1, { a: [1, 10], b: [502, 40] }),
      poll(2, { a: [0, 0], b: [503, 60] }),
      poll(3, { a: [3, 30], b: [502, 40] }),
    );
    expect(samples.map(({ input }) => input)).toEqual([30, 30, 30]);
  });

  it('invents no rate and no time for what came while the browser was away', () => {
    const samples = samplesOf(alone(0, 0), alone(1, 10), alone(46, 500), alone(47, 500));
    expect(samples).toMatchObject([{ input: 0 }]);
  });

  it('forgets what is older than five minutes', () => {
    expect(samplesOf(...Array.from({ length: 41 }, (_, step) => alone(step * 10, step)))).toHaveLength(30);
  });
});
