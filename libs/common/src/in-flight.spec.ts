import fc from 'fast-check';
import { InFlight } from './in-flight';

it('holds what a Map would, in its order, through any number of renewals', () => {
  const steps = fc.array(fc.tuple(fc.boolean(), fc.nat(40)), { maxLength: 1500, size: 'max' });
  fc.assert(
    fc.property(steps, (operations) => {
      const [inFlight, model] = [new InFlight<string, number>(), new Map<number, string>()];
      for (const [step, [isAdded, key]] of operations.entries()) {
        if (isAdded) inFlight.add(`item ${step}`, key);
        else inFlight.delete(key);
        if (isAdded) model.set(key, `item ${step}`);
        else model.delete(key);
      }
      expect([[...inFlight], inFlight.size, inFlight.get(7)]).toEqual([
        [...model.values()],
        model.size,
        model.get(7),
      ]);
    }),
    { seed: 3, numRuns: 50 },
  );
});

it('lets items be deleted while it is iterated', () => {
  const inFlight = new InFlight<number>();
  for (let n = 0; n < 500; n++) inFlight.add(n);
  for (const n of inFlight) inFlight.delete(n);
  expect(inFlight.size).toBe(0);
});
