import fc from 'fast-check';
import { JsonNumber, plainDecimal } from './json-number';
import { JsonObject } from './json-object';
import { JsonArray } from './json-array';
import { parseDocument } from './parse-document';
import { parseJson } from './parse-json';
import { toPlain } from './plain-json';
import { stringifyJson } from './stringify-json';

const SETTINGS = { seed: 1, numRuns: 300 };

const anyText = fc.oneof(
  fc.string({ unit: fc.integer({ min: 0, max: 0xffff }).map((unit) => String.fromCharCode(unit)) }),
  fc.string({ unit: fc.constantFrom('a', ' ', '"', '\\', '\n', 'é', '😀'), maxLength: 400, size: 'max' }),
);
const key = fc.oneof(fc.constantFrom('a', 'b', '10', '2', '', '__proto__', 'constructor'), anyText);
const numberText = fc.stringMatching(/^-?(?:0|[1-9]\d{0,25})(?:\.\d{1,20})?(?:[eE][+-]?\d{1,3})?$/);
const separated = (parts) => parts.flatMap((part, i) => (i ? [',', ...part] : part));

/** The tokens of a JSON text with no repeated key. */
const { tokens } = fc.letrec<any>((tie) => ({
  tokens: fc.oneof(
    { maxDepth: 4 },
    fc
      .oneof(
        numberText,
        fc.constantFrom('true', 'false', 'null'),
        anyText.map((text) => JSON.stringify(text)),
      )
      .map((token) => [token]),
    fc.array(tie('tokens'), { maxLength: 4 }).map((items) => ['[', ...separated(items), ']']),
    fc
      .uniqueArray(fc.tuple(key, tie('tokens')), { maxLength: 4, selector: ([name]) => name })
      .map((members) => [
        '{',
        ...separated(members.map(([name, value]) => [JSON.stringify(name), ':', ...value])),
        '}',
      ]),
  ),
}));
const blanks = fc.infiniteStream(fc.constantFrom('', '', ' ', '\r\n', '\t  '));
const spaced = (parts, gaps) => ['', ...parts].map((token) => token + gaps.next().value).join('');

/** A copy that no longer stands in any text. */
function rebuilt(value) {
  if (value instanceof JsonArray) return JsonArray.of(value.items.map(rebuilt));
  return value instanceof JsonObject
    ? JsonObject.fromEntries(value.entries().map(([name, member]) => [name, rebuilt(member)]))
    : value;
}

function outcome(parse) {
  try {
    return JSON.stringify(parse());
  } catch (error) {
    if (error.name !== 'SyntaxError' && error.code !== 'NOT_JSON') throw error;
    return 'refused';
  }
}

describe('JSON text', () => {
  it('keeps number text and key order, and drops blanks, whether it is carried or read', () => {
    fc.assert(
      fc.property(tokens, blanks, (parts, gaps) => {
        const value = parseJson(spaced(parts, gaps));
        expect(stringifyJson(value)).toBe(parts.join(''));
        expect(stringifyJson(rebuilt(value))).toBe(parts.join(''));
      }),
      SETTINGS,
    );
  });

  it('is accepted and read as by JSON.parse, however it is damaged', () => {
    const damage = fc.constantFrom('', ...'"\\,:{}[]0-+.eEu \n\0\x1f\u00a0tfn');
    fc.assert(
      fc.property(tokens, blanks, fc.nat(), fc.nat(2), damage, (parts, gaps, place, removed, inserted) => {
        const whole = spaced(parts, gaps);
        const at = place % (whole.length + 1);
        const text = whole.slice(0, at) + inserted + whole.slice(at + removed);
        expect(outcome(() => toPlain(parseJson(text)))).toBe(outcome(() => JSON.parse(text)));
      }),
      { ...SETTINGS, numRuns: 2000 },
    );
  });

  it('gives a repeated key its last value in its first place, however it is spelled', () => {
    const member = fc.tuple(
      fc.oneof(
        fc.nat(40).map((n) => `"k${n}"`),
        fc.constant('"\\u006b1"'),
      ),
      fc.nat(),
    );
    fc.assert(
      fc.property(fc.array(member, { maxLength: 40, size: 'max' }), (members) => {
        const text = `[{${members.map((pair) => pair.join(':')).join(',')}}]`;
        expect(stringifyJson(parseJson(text))).toBe(JSON.stringify(JSON.parse(text)));
      }),
      SETTINGS,
    );
  });

  it('survives more text and more kinds of object than its buffers and caches hold', () => {
    const rows = Array.from({ length: 20_000 }, (_, i) => ({ [`k${i % 2000}`]: `😀${i}`, n: [i] }));
    expect(stringifyJson(rebuilt(parseJson(JSON.stringify(rows, null, 1))))).toBe(JSON.stringify(rows));
  });

  it('may be nested 64 deep and no deeper', () => {
    const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);
    expect(stringifyJson(parseJson(nested(64)))).toBe(nested(64));
    for (const depth of [65, 1_000_000])
      expect(() => parseJson(nested(depth))).toThrow('limit of 64 levels at line 1, column 65');
  });

  it('names the place of a mistake', () => {
    expect(() => parseJson('{\n  "a": 1,\n}')).toThrow(
      'expected a name in double quotes but found "}" at line 3, column 1',
    );
  });

  it.each([null, '', ' \n', 'null'])('starts a run with {} for %j', (text) => {
    expect(stringifyJson(parseDocument(text))).toBe('{}');
  });
});

describe('numbers', () => {
  it('have the value that Number gives their text', () => {
    fc.assert(
      fc.property(fc.oneof(numberText, fc.stringMatching(/^[-.\d]{0,16}$/)), (text) => {
        expect([undefined, Number(text)]).toContainEqual(plainDecimal(text));
        expect(new JsonNumber(text).value).toBe(Number(text));
      }),
      { ...SETTINGS, numRuns: 2000 },
    );
  });

  it('read back as the double that they were written from', () => {
    fc.assert(
      fc.property(fc.double({ noNaN: true, noDefaultInfinity: true }), (value) => {
        expect(JSON.parse(stringifyJson(JsonNumber.double(value)))).toBe(value);
      }),
      SETTINGS,
    );
  });

  it.each([
    [6, '6.0'],
    [-0, '-0.0'],
    [1e16, '10000000000000000.0'],
    [1e17, '1E+17'],
    [1.2345e-5, '1.2345E-05'],
    [NaN, '"NaN"'],
  ])('write %d as %s', (value, text) => expect(stringifyJson(JsonNumber.double(value))).toBe(text));
});
