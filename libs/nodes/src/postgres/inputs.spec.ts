import fc from 'fast-check';
import { TimeZone } from '../values';
import { CopyData } from './copy-data';
import { routesOf } from './postgres.configuration';
import { TIME_INPUTS } from './time-input';

const seeded = { seed: 1, numRuns: 300 };
const instants = fc.date({ min: new Date('1980-01-01'), max: new Date('2100-01-01'), noInvalidDate: true });

it('gives the same time in UTC for an instant, whatever offset it is written with', () => {
  fc.assert(
    fc.property(instants, fc.integer({ min: -12 * 60, max: 14 * 60 }), (instant, minutes) => {
      const clock = new Date(+instant + minutes * 60_000).toISOString().slice(0, -1);
      const offset =
        (minutes < 0 ? '-' : '+') + new Date(Math.abs(minutes) * 60_000).toISOString().slice(11, 16);
      expect(new Date(`${TIME_INPUTS.timestamp!(clock + offset, undefined)}Z`)).toEqual(instant);
    }),
    seeded,
  );
});

it('reads a time without a zone by the clocks of timeZone', () => {
  fc.assert(
    fc.property(instants, (instant) => {
      const clock = new Date(+instant + 330 * 60_000).toISOString().slice(0, -1).replace('T', ' ');
      expect(new Date(TIME_INPUTS.timestamptz!(clock, TimeZone.named('Asia/Kolkata')))).toEqual(instant);
    }),
    seeded,
  );
});

it('writes COPY data from which every cell can be read back', () => {
  const cell = fc.option(fc.string({ unit: fc.constantFrom(...'aN.\\\t\n\r\x01é😀'), maxLength: 60 }));
  const unescaped = (text) =>
    text === '\\N'
      ? null
      : text.replace(/\\(.)/g, (_, letter) => ({ t: '\t', n: '\n', r: '\r' })[letter] ?? letter);
  fc.assert(
    fc.property(fc.array(fc.tuple(cell, cell), { minLength: 1 }), (rows) => {
      const data = new CopyData();
      for (const row of rows) data.add(row);
      const lines = data.take().toString().split('\n').slice(0, -1);
      expect(lines.map((line) => line.split('\t').map(unescaped))).toEqual(rows);
    }),
    seeded,
  );
});

it('keeps the login and the password on the route to each host', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme', minLength: 1 }), (password) => {
      const urls = routesOf({ url: 'postgres://me@a:1,[::1]:2/db?x=1', password }).map(
        ({ connectionString }) => new URL(connectionString),
      );
      expect(
        urls.map(({ username, host, searchParams }) => [username, host, searchParams.get('password')]),
      ).toEqual([
        ['me', 'a:1', password],
        ['me', '[::1]:2', password],
      ]);
    }),
    seeded,
  );
});
