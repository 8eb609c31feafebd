import fc from 'fast-check';
import { DateTime } from './date-time';
import { TimeZone } from './time-zone';

const CHANGES = [
  ['Europe/Vienna', '2026-03-29T01:00:00Z'],
  ['Europe/Vienna', '2026-10-25T01:00:00Z'],
  ['Australia/Lord_Howe', '2024-04-06T15:00:00Z'],
  ['America/Havana', '2024-11-03T05:00:00Z'],
  ['Pacific/Apia', '2011-12-30T10:00:00Z'],
  ['Africa/Tripoli', '2012-11-10T00:00:00Z'],
];

describe.each(CHANGES)('%s around %s', (name, change) => {
  const zone = TimeZone.named(name);
  const changeAt = Date.parse(change) / 1000;

  it('finds the change', () => expect(zone.changeAfter(changeAt - 1e6, changeAt + 1e6)).toBe(changeAt));

  it("shows Intl's clock, and finds each instant from its clock", () => {
    const format = new Intl.DateTimeFormat('sv', { timeZone: name, dateStyle: 'short', timeStyle: 'medium' });
    const near = fc.oneof(fc.integer({ min: -7200, max: 7200 }), fc.integer({ min: -2e5, max: 2e5 }));
    fc.assert(
      fc.property(near, (shift) => {
        const instant = DateTime.at(changeAt + shift, 0, 'Z');
        const clock = zone.clockAt(instant);
        expect(`${clock}`).toBe(format.format(instant.calendar).replace(' ', 'T'));
        expect(zone.instantsOf(clock)).toContainEqual(instant);
        for (const each of zone.instantsOf(clock)) expect(zone.clockAt(each)).toEqual(clock);
      }),
      { seed: 1 },
    );
  });
});
