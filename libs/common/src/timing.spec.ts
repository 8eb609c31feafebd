import { backOffMs } from './timing';

it.each([
  [1, 100],
  [2, 200],
  [5, 1600],
  [7, 5000],
  [5000, 5000],
])('after %i failures, waits between three quarters and all of %i ms', (failures, fullMs) => {
  const waits = Array.from({ length: 200 }, () => backOffMs(failures, 100, 5000));
  expect(Math.min(...waits)).toBeGreaterThan(fullMs * 0.75);
  expect(Math.max(...waits)).toBeLessThanOrEqual(fullMs);
  expect(new Set(waits).size).toBeGreaterThan(100);
});
