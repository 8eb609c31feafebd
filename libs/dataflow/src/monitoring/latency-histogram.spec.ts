import { LATENCY_BOUNDS_MS, LatencyHistogram } from './latency-histogram';

function histogramOf(values: number[]) {
  const histogram = new LatencyHistogram();
  for (const value of values) histogram.add(value);
  return histogram;
}

it('counts a value that equals a bound within that bound, as Prometheus does', () => {
  expect(histogramOf([10]).buckets[LATENCY_BOUNDS_MS.indexOf(10)]).toBe(1);
});

it('estimates percentiles', () => {
  const histogram = histogramOf(Array.from({ length: 1000 }, (_, index) => index + 1));
  expect([histogram.percentile(0.3), histogram.percentile(0.99)]).toEqual([300, 990]);
});

it.each([0.0001, 42, 500_000])('gives no percentile beyond the values that it has seen (%d)', (value) => {
  expect(histogramOf([value, value]).percentile(0.99)).toBe(value);
});
