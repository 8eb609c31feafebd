import { CronExpression } from '@dataflow-host/dataflow';
import fc from 'fast-check';
import { TimeZone } from '../values';
import { Schedule } from './schedule';

const schedule = (text, zone = 'Europe/Vienna') =>
  new Schedule([new CronExpression(text)], TimeZone.named(zone));

describe('Schedule', () => {
  it.each([
    ['30 2 * * *', '2026-03-28T00:00Z', '28T01:30 29T01:00 30T00:30'],
    ['0,30 2,3 * * *', '2026-03-29T00:00Z', '29T01:00 29T01:30 30T00:00'],
    ['30 2 * * *', '2026-10-24T00:00Z', '24T00:30 25T00:30 26T01:30'],
    ['30 2 * * *', '2026-10-25T01:10Z', '26T01:30'],
    ['30 * * * *', '2026-10-24T23:00Z', '24T23:30 25T00:30 25T01:30 25T02:30'],
    ['*/30 2 * * *', '2026-10-24T23:00Z', '25T00:00 25T00:30 25T01:00 25T01:30 26T01:00'],
  ])('gives %s in Vienna after %s the times %s', (text, from, times) => {
    let time = Date.parse(from);
    const found = times
      .split(' ')
      .map(() => new Date((time = schedule(text).nextAfter(time))).toISOString().slice(8, 16));
    expect(found.join(' ')).toBe(times);
  });

  it('keeps a period steady through a change of the clocks', () => {
    const changes = fc.constantFrom(
      ['Europe/Vienna', '2026-03-29T01:00Z'],
      ['Europe/Vienna', '2026-10-25T01:00Z'],
      ['Australia/Lord_Howe', '2024-04-06T15:00Z'],
      ['America/Havana', '2024-11-03T05:00Z'],
    );
    fc.assert(
      fc.property(changes, fc.integer({ min: -1500, max: 1500 }), ([zone, change], shift) => {
        const time = Date.parse(change) + shift * 5000;
        expect(schedule('*/10 * * * *', zone).nextAfter(time)).toBe((Math.floor(time / 6e5) + 1) * 6e5);
        expect(schedule('@every_second', zone).nextAfter(time - 1000)).toBe(time);
      }),
      { seed: 1, numRuns: 1000 },
    );
  });

  it('finds the last time of a long span, or that there is none', () => {
    const until = Date.parse('2026-05-04T12:00:00.5Z');
    expect(schedule('* * 6 * * *').lastBetween(0, until)).toBe(Date.parse('2026-05-04T04:59:59Z'));
    expect(schedule('@yearly').lastBetween(until - 1e9, until)).toBeUndefined();
  });
});
