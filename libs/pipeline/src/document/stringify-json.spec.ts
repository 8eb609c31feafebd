import fc from 'fast-check';
import type { Json } from './json';
import { IntegerArray, JsonArray } from './json-array';
import { mostBytes } from './json-bounds';
import { JsonNumber } from './json-number';
import { JsonObject } from './json-object';
import { parseJson } from './parse-json';
import { jsonLines, stringifyJson } from './stringify-json';

/** The value built member by member, so that none of it is copied from a text. */
function built(plain: unknown): Json {
  if (typeof plain === 'number') return new JsonNumber(JSON.stringify(plain));
  if (Array.isArray(plain)) return JsonArray.of(plain.map(built));
  if (typeof plain !== 'object' || plain === null) return plain as Json;
  return JsonObject.fromEntries(Object.entries(plain).map(([key, value]) => [key, built(value)]));
}

const values = fc.jsonValue({ stringUnit: 'binary', maxDepth: 4 });

it('a value is written as the same JSON, as text and as lines, however often its shape comes', () => {
  const property = fc.property(values, fc.constantFrom(1, 50, 1100), (value, repeats) => {
    const plain = { é: value, long: 'a"ä€'.repeat(repeats), plain: 'x'.repeat(repeats) };
    const [json, text] = [built(plain), JSON.stringify(plain)];
    expect(stringifyJson(json)).toBe(text);
    expect(Buffer.concat(jsonLines(JsonArray.of(new Array(80).fill(json)))).toString()).toBe(
      `${text}\n`.repeat(80),
    );
  });
  fc.assert(property, { seed: 3, numRuns: 60 });
});

it('no text is longer or deeper than its bound', () => {
  const property = fc.property(values, fc.boolean(), fc.nat(5), (value, isParsed, levels) => {
    const text = JSON.stringify([value, [1, -20]]);
    const json = JsonArray.of([
      isParsed ? parseJson(JSON.stringify(value)) : built(value),
      new IntegerArray([1, -20]),
    ]);
    expect(stringifyJson(json)).toBe(text);
    expect(mostBytes(json, Buffer.byteLength(text) - 1, 64)).toBe(Infinity);
    if (mostBytes(json, 1e9, levels) < Infinity) parseJson(text, levels);
    expect(mostBytes(json, 1e9, 128)).toBeLessThan(Infinity);
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});

it('a decimal that is trimmed is the double that it stands for', () => {
  const property = fc.property(fc.stringMatching(/^-?[0019]{0,9}\.?[0005]{0,9}$/), (text) => {
    expect([undefined, JsonNumber.double(Number(text))]).toContainEqual(JsonNumber.doubleOfDecimal(text));
  });
  fc.assert(property, { seed: 3, numRuns: 2000 });
  expect(JsonNumber.doubleOfDecimal('-7.50')?.text).toBe('-7.5');
});
