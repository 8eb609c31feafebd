import fc from 'fast-check';
import { compileDatePattern } from './date-pattern';
import { parseIsoDate, parseLenientDate } from './parse-date';

const SETTINGS = { seed: 1, numRuns: 500 };
const dates = fc.date({
  min: new Date('0001-01-02T00:00Z'),
  max: new Date('9999-12-30T00:00Z'),
  noInvalidDate: true,
});
const clockOf = (date) => date.toISOString().slice(0, 19);

describe('dates', () => {
  it('are written as they were read, to the tick', () => {
    fc.assert(
      fc.property(dates, fc.stringMatching(/^(?:\.\d{0,6}[1-9])?(?:Z|\+00:00)?$/), (date, rest) => {
        const text = clockOf(date) + rest;
        expect(`${parseIsoDate(text)}`).toBe(text);
        expect(`${parseLenientDate(text.replace('T', ' '))}`).toBe(text.replace('Z', '+00:00'));
      }),
      SETTINGS,
    );
  });

  it('move to UTC by their offset', () => {
    fc.assert(
      fc.property(dates, fc.stringMatching(/^[+-](?:0\d|1[0-3]):[0-5]\d$/), (date, offset) => {
        const text = clockOf(date) + offset;
        expect(`${parseIsoDate(text)}`).toBe(`${clockOf(new Date(text))}+00:00`);
      }),
      SETTINGS,
    );
  });

  it('exist only if the calendar has them', () => {
    fc.assert(
      fc.property(fc.stringMatching(/^(?:1900|2000|202\d)-[01]\d-[0-3]\d$/), (text) => {
        const exists = new Date(text).toJSON()?.startsWith(text) ?? false;
        expect(parseIsoDate(text) !== undefined).toBe(exists);
      }),
      SETTINGS,
    );
  });

  it.each(['G', 'F', 'r', 'u', 'o', 'MMMM d, yyyy h:mm:ss tt'])(
    'read back from the pattern %s',
    (pattern) => {
      const format = compileDatePattern(pattern);
      fc.assert(
        fc.property(dates, (plain) => {
          const date = parseIsoDate(clockOf(plain));
          expect(parseLenientDate(format(date))?.compare(date)).toBe(0);
        }),
        { ...SETTINGS, numRuns: 100 },
      );
    },
  );

  it.each([
    '10:20',
    '0000-01-01',
    '2026-01-02T24:00',
    '2026-01-02T03:04+14:01',
    '0001-01-01T00:00+01:00',
    '13/01/2026',
  ])('are not %s', (text) => {
    expect([parseIsoDate(text), parseLenientDate(text)]).toEqual([undefined, undefined]);
  });

  it.each([
    ['ss.FFF', '09'],
    ['%d', '8'],
    ["'d\\'' \\y \"M\" z", "d' y M +0"],
    ['y yyy t', '5 005 P'],
  ])('take the pattern %s', (pattern, text) => {
    expect(compileDatePattern(pattern)(parseIsoDate('0005-02-08T22:05:09.0001'))).toBe(text);
  });

  it.each(['Q', "yy'", 'ffffffff', 'yy\\'])('refuse the pattern %s', (pattern) => {
    expect(() => compileDatePattern(pattern)).toThrow();
  });
});
