import fc from 'fast-check';
import { JsonArray } from './json-array';
import { JsonObject } from './json-object';
import { stringifyJson } from './stringify-json';
import { ensureRoomToExpand } from './text-length';

const names = (count) => Array.from({ length: count }, (_, index) => `k${index}`);
const sizes = fc.constantFrom(0, 3, 256, 257, 400);

it('gives the same array after any writes as a plain copy would, and leaves the original alone', () => {
  const writes = fc.array(fc.tuple(fc.constantFrom('set', 'append', 'prepend'), fc.nat(420)), {
    maxLength: 80,
    size: 'max',
  });
  fc.assert(
    fc.property(sizes, writes, (size, steps) => {
      const original = JsonArray.of(names(size));
      const model = names(size);
      let array = original;
      for (const [kind, index] of steps) {
        const item = `new${index}`;
        if (kind === 'set') {
          array = array.with(index, item);
          while (model.length < index) model.push(null);
          model[index] = item;
        } else {
          const start = kind === 'append' ? model.length : 0;
          array = array.spliced(start, 0, [item, item]);
          model.splice(start, 0, item, item);
        }
        const probes = [index, -index - 1, 0, -1, model.length];
        expect(probes.map((at) => array.at(at))).toEqual(probes.map((at) => model.at(at)));
      }
      expect(stringifyJson(array)).toBe(JSON.stringify(model));
      expect(original.items).toEqual(names(size));
    }),
    { seed: 1, numRuns: 60 },
  );
});

it('gives the same object after any writes as a plain copy would', () => {
  fc.assert(
    fc.property(sizes, fc.array(fc.nat(500), { maxLength: 80, size: 'max' }), (size, keys) => {
      const model = Object.fromEntries(names(size).map((key) => [key, key]));
      let object = JsonObject.of(model);
      for (const [step, key] of keys.entries()) {
        object = object.with(`k${key}`, (model[`k${key}`] = `new${step}`));
        expect([object.get(`k${key}`), object.get(`k${step}`)]).toEqual([
          model[`k${key}`],
          model[`k${step}`],
        ]);
      }
      expect(stringifyJson(object)).toBe(JSON.stringify(model));
    }),
    { seed: 1, numRuns: 60 },
  );
});

it('writes into a large array without reading its items', () => {
  let reads = 0;
  const items = new Proxy(names(1000), {
    get: (target, key) => ((reads += +/^\d/.test(String(key))), target[key]),
  });
  expect(JsonArray.of(items).with(5, 'x').spliced(1000, 0, ['y']).at(-1)).toBe('y');
  expect(reads).toBe(0);
});

it('refuses a value that stands for more text than fits, without expanding it', () => {
  let value = JsonArray.of(['x']);
  for (let level = 0; level < 50; level++) value = JsonArray.of([value, value]);
  expect(() => ensureRoomToExpand(value, 1)).toThrow(/above the limit of 256 MiB/);
});
