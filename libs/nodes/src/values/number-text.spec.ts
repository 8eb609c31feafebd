import fc from 'fast-check';
import {
  parseDouble,
  parseGroupedDouble,
  parseInteger,
  roundHalfToEven,
  roundToInteger,
} from './number-text';

const SETTINGS = { seed: 1, numRuns: 1000 };
const int64 = fc.bigInt({ min: -(2n ** 63n), max: 2n ** 63n - 1n });

describe('number text', () => {
  it('gives every 64-bit integer exactly, as a number wherever that is exact', () => {
    fc.assert(
      fc.property(fc.oneof(int64, fc.integer().map(BigInt)), (integer) => {
        const expected = Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
        const read = [
          parseInteger(`${integer}`),
          parseInteger(` ${integer}\t`),
          roundToInteger(`${integer}0e-1`),
        ];
        expect(read.map((value) => value === expected)).toEqual([true, true, true]);
      }),
      SETTINGS,
    );
  });

  it('rounds on its digits as a double rounds, where that is exact', () => {
    fc.assert(
      fc.property(fc.integer(), (eighths) => {
        expect(roundToInteger((eighths / 8).toExponential())).toBe(roundHalfToEven(eighths / 8) + 0);
      }),
      SETTINGS,
    );
  });

  it('reads back every double, and every integer with thousands marks', () => {
    fc.assert(
      fc.property(fc.double(), fc.maxSafeInteger(), (double, integer) => {
        expect(parseDouble(`${double}`)).toBe(double + 0);
        expect(parseGroupedDouble(integer.toLocaleString('en'))).toBe(integer);
      }),
      SETTINGS,
    );
  });

  it.each([
    ['0.5', 0],
    ['1.5', 2],
    ['-2.5', -2],
    ['2.5000000000000000001', 3],
    ['5e-2', 0],
    ['0e999999999', 0],
    ['1e999999999', undefined],
  ])('rounds %s to %s', (text, integer) => expect(roundToInteger(text)).toBe(integer));

  it.each([
    '',
    ' ',
    '-',
    '.',
    '1e',
    '0x10',
    '1 000',
    '1,5',
    '0,125',
    '1,2345',
    '1234,567',
    '1.234,5',
    ',100',
  ])('is not %j', (text) => {
    expect(parseGroupedDouble(text)).toBeUndefined();
  });
});
