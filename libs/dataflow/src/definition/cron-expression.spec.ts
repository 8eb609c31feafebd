import { Cron } from 'croner';
import fc from 'fast-check';
import { CronExpression } from './cron-expression';

function next(text, count, from = '2027-01-01T00:00:00') {
  const cron = new CronExpression(text);
  let clock = Date.parse(`${from}Z`) / 1000;
  return Array.from({ length: count }, () => new Date((clock = cron.nextAfter(clock)) * 1000).toISOString());
}

describe('CronExpression', () => {
  it.each([
    ['0 0 6 1-7 * 1', '01-04 02-01 03-01'],
    ['0 6 13 * fri', '08-13'],
    ['0 6 ? * FRI-MON', '01-01 01-02 01-03 01-04 01-08'],
    ['0 6 * * 6-0', '01-02 01-03 01-09'],
    ['0 6 * * FRI-TUE/2', '01-01 01-03 01-05 01-08'],
    ['0 6 * * 7', '01-03'],
    ['0 6 1/1 * ?', '01-01 01-02'],
    ['0 6 1 DEC-FEB *', '01-01 02-01 12-01'],
    ['0 6 L * *', '01-31 02-28'],
    ['0 6 L-1 * *', '01-30 02-27'],
    ['0 6 LW * *', '01-29 02-26 03-31'],
    ['0 6 L-1W * *', '01-29 02-26 03-30'],
    ['0 6 1W 5,8 *', '05-03 08-02'],
    ['0 6 31W * *', '01-29 03-31 05-31'],
    ['0 6 * * FRIL', '01-29 02-26'],
    ['0 6 * * 6#3', '01-16 02-20'],
    ['@weekly', '01-03 01-10'],
  ])('gives %s the days %s of 2027', (text, days) => {
    const expected = days.split(' ').map((day) => `2027-${day}`);
    expect(next(text, expected.length).map((time) => time.slice(0, 10))).toEqual(expected);
  });

  it.each([
    ['0 0/5 * * * ?', '00:05:00 00:10:00'],
    ['0 0 22-2 * * ?', '01:00:00 02:00:00 22:00:00 23:00:00 00:00:00'],
    ['55-6/4 1 * * *', '01:03:00 01:55:00 01:59:00'],
    [' @every_minute ', '00:01:00'],
    ['@every_second', '00:00:01'],
  ])('gives %s the times %s', (text, times) => {
    expect(next(text, times.split(' ').length).map((time) => time.slice(11, 19))).toEqual(times.split(' '));
  });

  it('finds a day that is decades away', () =>
    expect(next('0 0 29 2 MON', 1, '2072-03-01T00:00:00')[0]).toMatch(/^2112-02-29/));

  it.each([
    ['', 'five fields'],
    ['0 0 6 * * ? 2027', 'five fields'],
    ['0 25 * * *', "'25' is no hour, which is 0 to 23"],
    ['0 6 * * MONDAY', 'SUN to SAT'],
    ['0 6 * * 1#6', 'is no weekday'],
    ['0 6 1-5W * *', 'is no day of the month'],
    ['*/90 * * * *', 'from 1 to 59'],
    ['0 6 30 2 *', 'no day of the calendar'],
  ])('refuses %p', (text, message) => expect(() => new CronExpression(text)).toThrow(message));

  it('agrees with croner where their dialects do', () => {
    const field = (min, max) => {
      const range = fc
        .tuple(fc.integer({ min, max }), fc.integer({ min, max }))
        .map((ends) => ends.sort((a, b) => a - b));
      return fc.oneof(
        fc.constantFrom('*', '*/2', '*/5'),
        range.chain(([a, b]) => fc.constantFrom(`${a}`, `${a},${b}`, `${a}-${b}`, `${a}-${b}/3`)),
      );
    };
    const texts = fc.tuple(field(0, 59), field(0, 59), field(0, 23), field(1, 28), field(1, 12), field(0, 6));
    fc.assert(
      fc.property(texts, fc.integer({ min: 1.6e9, max: 2e9 }), (fields, clock) => {
        const text = fields.join(' ');
        const expected = new Cron(text, { utcOffset: 0, domAndDow: true }).nextRun(new Date(clock * 1000));
        expect(new CronExpression(text).nextAfter(clock) * 1000).toBe(expected.getTime());
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it('reads any text, or says what is wrong with it', () => {
    const field = fc.string({ unit: fc.constantFrom(...'0137*?/-,LW#', 'MON'), minLength: 1, maxLength: 3 });
    fc.assert(
      fc.property(field, fc.nat(5), (text, at) => {
        let result;
        try {
          result = `${new CronExpression('* * * * * *'.split(' ').with(at, text).join(' ')).nextAfter(0)}`;
        } catch (error) {
          result = error.message;
        }
        expect(result).toMatch(/^\d+$|is no |the step|no day/);
      }),
      { seed: 1, numRuns: 500 },
    );
  });
});
