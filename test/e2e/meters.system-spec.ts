import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  eventually,
  newVhost,
  type Postgres,
  runCli,
  startHost,
  startPostgres,
  tempFolder,
  waitFor,
} from '../support';
import { example, readLines } from './turbines';

const FACTORS = { M1: 40, M2: 120, M3: 1 };
const QUARTER_MS = 15 * 60_000;
const inVienna = new Intl.DateTimeFormat('de-AT', {
  timeZone: 'Europe/Vienna',
  dateStyle: 'medium',
  timeStyle: 'short',
});

/** Every 4 minutes through the night in which the clocks go back. Counters are in Wh. */
const readings = Array.from({ length: 60 }).flatMap((_, step) =>
  Object.keys(FACTORS).map((meter, index) => ({
    meter,
    time: Date.UTC(2026, 9, 24, 23, 4 * step),
    counter: 1_234_567 * (index + 1) + 53 * step * step + ((step * 7) % 11),
  })),
);

const lineOf = ({ meter, time, counter }) =>
  `${meter};${inVienna.format(time).replace(',', '')};${(counter / 1000).toFixed(3).replace('.', ',')}\n`;

/** Wh by meter and quarter of an hour. */
function plainSums(taken) {
  const sums = {};
  const previous = {};
  for (const reading of taken) {
    const { meter, counter } = reading;
    const before = previous[meter];
    previous[meter] = reading;
    if (!before) continue;
    const key = `${meter} ${new Date(before.time - (before.time % QUARTER_MS)).toISOString()}`;
    sums[key] = (sums[key] ?? 0) + (counter - before.counter) * FACTORS[meter];
  }
  return sums;
}

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
  await postgres.sql(`ALTER DATABASE postgres SET timezone = 'America/New_York'`);
});
beforeEach(() =>
  postgres.sql(
    `DROP SCHEMA public CASCADE; CREATE SCHEMA public; ${readFileSync(join(example('meters'), 'schema.sql'), 'utf8')}`,
  ),
);

async function storedSums() {
  const rows = await postgres.sql('SELECT meter, quarter, (kwh * 1000)::float8 FROM quarter_hours');
  return Object.fromEntries(rows.map(([meter, quarter, wh]) => [`${meter} ${quarter.toISOString()}`, wh]));
}

it('reads the sample file', async () => {
  const env = { DATABASE_URL: postgres.url, METERS_OUT: tempFolder() };
  const { code } = await runCli(['run', example('meters'), '--once', '--state-dir', tempFolder()], { env });
  expect([code, Object.keys(await storedSums()).length]).toEqual([0, 3 * 8]);
  expect(readLines(env.METERS_OUT, 'problems')).toEqual([]);
});

it('sums a growing file rightly through a kill, and alerts once for each silence', async () => {
  const yaml = readFileSync(join(example('meters'), 'dataflow.yaml'), 'utf8');
  const home = tempFolder({
    'dataflow.yaml': yaml
      .replace("cron: '* * * * *'", "cron: '* * * * * *'")
      .replace(/^( +)directory: inbox$/m, '$&\n$1settleSeconds: 0.1\n$1pollSeconds: 0.1'),
    'inbox/log.csv': 'Meter;Time;Counter\n',
  });
  const [out, broker] = [join(home, 'out'), await newVhost()];
  const start = () => startHost(['run', home, '--broker', broker], { DATABASE_URL: postgres.url });
  const append = (text) => appendFileSync(join(home, 'inbox/log.csv'), text);
  const stored = (count) => waitFor(async () => (await postgres.sql('TABLE readings')).length >= count);
  const summed = (taken) => eventually(async () => expect(await storedSums()).toEqual(plainSums(taken)));

  // The parts end within a quarter of an hour, and within the hour that comes twice.
  append(readings.slice(0, 100).map(lineOf).join(''));
  const killed = await start();
  await stored(100);
  await killed.kill('SIGKILL');
  append('M9;25.10.2026 01:12;1,000\nM3;25.10.2026 02:09;\n');
  append(readings.slice(100, -3).map(lineOf).join(''));
  await start();
  await summed(readings.slice(0, -3));
  const problems = () => readLines(out, 'problems').map(({ error }) => `${error.line} ${error.code}`);
  await eventually(() => expect(problems().sort()).toEqual(['102 REQUIRED_FIELD_MISSING', '103 WRONG_TYPE']));

  const alerts = () => readLines(out, 'alerts').map(({ name, lastReading }) => `${name} ${lastReading}`);
  const fallSilent = async (meter) => {
    const before = alerts().length;
    await postgres.sql(`UPDATE readings SET received = now() - interval '1 hour' WHERE meter = '${meter}'`);
    await waitFor(() => alerts().length > before);
  };
  await fallSilent('M2');
  // The check that finds this one finds the first again.
  await fallSilent('M3');
  append(readings.slice(-3).map(lineOf).join(''));
  await summed(readings);
  await fallSilent('M2');
  expect(alerts()).toEqual([
    'Furnace 2026-10-25T02:52:00Z',
    'Office 2026-10-25T02:52:00Z',
    'Furnace 2026-10-25T02:56:00Z',
  ]);
});
