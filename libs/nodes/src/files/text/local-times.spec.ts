import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { readOnce, startTrigger } from '../../../../../test/files/file-trigger';
import { tempFolder, waitFor } from '../../../../../test/support';
import { TimeSeries } from './time-series';

const options = { type: 'FromDirectory@1', timeZone: 'Europe/Vienna' };
const csv = (rows: string[]) =>
  `id;t\n${rows.map((row) => row.replace(/^(\w?) ?(\d\d:)/, '$1;25.10.2026 $2')).join('\n')}\n`;

/** The UTC clock time of each row, or the code of its error. */
async function convert(rows: string[], more?: object) {
  const directory = tempFolder({ 'a.csv': csv(rows.map((row) => (/^\d/.test(row) ? `A ${row}` : row))) });
  const { confirmed, rejected } = await readOnce({ ...options, directory, batchSize: 2, ...more });
  const results: string[] = [];
  for (const { records, origin } of confirmed)
    records.forEach(({ t }, i) => (results[origin.lines[i] - 2] = t.slice(11, 16)));
  for (const { line, code } of rejected) results[line! - 2] = code === 'AMBIGUOUS_TIME' ? '?' : code;
  return results.join(' ');
}

it.each([
  ['in order', '01:30 02:00 02:30 02:00 02:30 03:00', '23:30 00:00 00:30 01:00 01:30 02:00'],
  ['by the hour', '01:00 02:00 02:00 03:00', '23:00 00:00 01:00 02:00'],
  ['newest first', '03:00 02:30 02:00 02:30 02:00 01:30', '02:00 01:30 01:00 00:30 00:00 23:30'],
  ['with gaps', '01:10 02:40 02:20 03:50', '23:10 00:40 01:20 02:50'],
  ['from the first pass on', '02:30 02:00 02:30 03:00', '00:30 01:00 01:30 02:00'],
  ['from the second pass on', '02:00 02:30 03:00', '01:00 01:30 02:00'],
  ['each twice', '01:50 01:50 02:30 02:30 02:00 02:00', '23:50 23:50 00:30 00:30 01:00 01:00'],
  ['that end their interval', '01:30 02:00 02:30 03:00 02:30 03:00', '23:30 00:00 00:30 01:00 01:30 02:00'],
  ['that end their hour', '01:00 02:00 03:00 03:00 04:00', '23:00 00:00 01:00 02:00 03:00'],
  ['that end it, newest first', '03:30 03:00 02:30 03:00 02:30', '02:30 02:00 01:30 01:00 00:30'],
  ['without the second pass', '01:30 02:00 02:30 03:00 03:30', '23:30 00:00 00:30 02:00 02:30'],
  ['without it, up to its end', '01:30 02:00 02:30 03:00', '23:30 00:00 00:30 02:00'],
  ['alone', '02:10 02:20', '? ?'],
  ['in no order', '05:00 01:00 04:00 02:30', '04:00 23:00 03:00 ?'],
  ['with one that is late', '01:50 02:11 02:10 02:20', '23:50 00:11 ? 00:20'],
  ['by the hour, each twice', '01:00 01:00 02:00 02:00', '23:00 23:00 00:00 ?'],
])('times %s', async (_, local, utc) => {
  expect(await convert(local.split(' '))).toBe(utc);
});

it('each key is a series of its own', async () => {
  const rows = ['01:00', '02:00', '02:00'].flatMap((time) => [`A ${time}`, `B ${time}`]);
  expect(await convert(rows, { timeZoneKey: 'id' })).toBe('23:00 23:00 00:00 00:00 01:00 01:00');
  expect(await convert(rows, { timeZoneKey: 'meter' })).toBe('');
});

it('an offset, a date and a text column stay, and a time that clocks skip is an error', async () => {
  const [offset, date, t] = ['2026-07-01T10:00:00+05:00', '2026-07-01', '2026-07-01 10:00:00.25'];
  const lines = [{ offset, date, t, note: t }, { t: '2026-03-29T02:30' }, { t: '2026-07-01T24:00' }].map(
    (line) => JSON.stringify(line),
  );
  const directory = tempFolder({ 'a.jsonl': lines.join('\n') });
  const { records, rejected } = await readOnce({ ...options, directory, textColumns: ['note'] });
  expect(records).toEqual([
    { offset, date, t: '2026-07-01T08:00:00.25Z', note: t },
    { t: '2026-07-01T22:00:00Z' },
  ]);
  expect(rejected).toMatchObject([{ code: 'SKIPPED_TIME', line: 2 }]);
});

it('a restart within the repeated hour goes on in the right pass', async () => {
  const [directory, state] = [tempFolder({ 'a.csv': csv(['A 01:30', 'A 02:30', 'A 02:00']) }), {}];
  await readOnce({ ...options, directory }, { state });
  appendFileSync(join(directory, 'a.csv'), 'A;25.10.2026 02:30\n');
  const { records } = await readOnce({ ...options, directory }, { state });
  expect(records).toEqual([{ id: 'A', t: '2026-10-25T01:30:00Z' }]);
});

it('a logger that starts within the repeated hour waits for the rows that tell', async () => {
  const directory = tempFolder({ 'a.csv': csv(['A 02:40', 'A 02:50']), 'b.csv': 'n\n1\n' });
  const trigger = await startTrigger({ ...options, directory, finishedAfterSeconds: 60 });
  await waitFor(() => trigger.records.length === 1);
  appendFileSync(join(directory, 'a.csv'), 'A;25.10.2026 02:00\nA;25.10.2026 02:10\n');
  await waitFor(() => trigger.records.length === 5);
  expect(trigger.records.slice(1).map(({ t }) => t.slice(11, 16))).toEqual([
    '00:40',
    '00:50',
    '01:00',
    '01:10',
  ]);
});

it('a sorted series with gaps of up to 55 minutes is never given a wrong instant', () => {
  const steps = fc.array(fc.integer({ min: 1, max: 3300 }), { minLength: 1, maxLength: 40 });
  const property = fc.property(
    fc.integer({ min: -9000, max: 3599 }),
    steps,
    fc.boolean(),
    (start, steps, isReversed) => {
      // The clocks go back an hour at 0.
      const instants = steps.reduce((all, step) => [...all, all.at(-1)! + step], [start]);
      if (isReversed) instants.reverse();
      const series = new TimeSeries();
      for (const instant of instants) {
        const candidates = instant < 0 ? [instant, instant + 3600] : [instant - 3600, instant];
        const isRepeated = instant >= -3600 && instant < 3600;
        series.add(isRepeated ? candidates : [instant], 0, (given) =>
          expect([instant, undefined]).toContain(given),
        );
      }
    },
  );
  fc.assert(property, { seed: 7, numRuns: 2000 });
});
