import { extendHistory, recentRate } from './rate-history';

const reading = (second, input, replica = 'a') => ({
  host: { replica, startedAt: 'then', time: new Date(second * 1000).toISOString() },
  dataflows: [{ pipelines: [{ id: 'p', replica: { records: { input, output: 0, error: 0 } } }] }],
});
const samplesOf = (...readings) =>
  readings
    .reduce((history, now, index) => extendHistory(history, readings[index - 1], now), new Map())
    .get('p');

describe('the rate history', () => {
  it('weighs each sample by its length', () => {
    expect(recentRate(samplesOf(reading(0, 100), reading(1, 200), reading(4, 200)))).toBe(25);
  });

  it('has no negative rate when a pipeline is reloaded', () => {
    expect(recentRate(samplesOf(reading(0, 100), reading(1, 0)))).toBe(0);
  });

  it("does not subtract one replica's counters from another's", () => {
    expect(samplesOf(reading(0, 0), reading(1, 10), reading(2, 9000, 'b'))).toBeUndefined();
  });

  it('forgets what is older than five minutes', () => {
    expect(samplesOf(reading(0, 0), reading(1, 10), reading(400, 10))).toHaveLength(1);
  });
});
