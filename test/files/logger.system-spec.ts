import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { newVhost, startHost, startPostgres, tempFolder, waitFor } from '../support';

const DATAFLOW = `
tenantId: windpark
rtId: 67e132d6477e78e980bbb700
configurations:
  db: { url: '\${DATABASE_URL}' }
pipelines:
  - name: Ingest
    rtId: 67e132d6477e78e980bbb711
    definition:
      triggers:
        - { type: FromDirectory@1, directory: ., timeZone: Europe/Vienna, timeZoneKey: meter, settleSeconds: 0.2, pollSeconds: 0.1 }
      transformations:
        - { type: ToPostgres@1, configuration: db, table: readings }
`;
const CLOCKS_GO_BACK = Date.parse('2026-10-25T01:00:00Z') / 1000;
const HOUR = 3600;

/** A reading for each second from before the repeated hour until after it. Some are left out, and some are empty. */
const readings = Array.from({ length: 2 * HOUR + 600 }, (_, i) => CLOCKS_GO_BACK - HOUR - 300 + i)
  .filter((second) => second % 97 > 4)
  .flatMap((second) =>
    ['A', 'B'].map((meter) => ({ meter, second, kw: second % 13 ? (second % 1000) / 4 : null })),
  );

function rowOf({ meter, second, kw }: (typeof readings)[number]): string {
  const clock = new Date((second + (second < CLOCKS_GO_BACK ? 2 : 1) * HOUR) * 1000);
  return `${meter};25.10.2026 ${clock.toISOString().slice(11, 19)};${kw?.toFixed(2).replace('.', ',') ?? ''}\r\n`;
}

it('stores each reading of a logger once, across the clock change and the death of a replica', async () => {
  const [postgres, broker] = await Promise.all([startPostgres(), newVhost()]);
  await postgres.sql(`ALTER DATABASE postgres SET timezone = 'America/Chicago';
    CREATE TABLE readings (meter text, time timestamptz, kw float8, PRIMARY KEY (meter, time))`);
  const folder = tempFolder({ 'dataflow.yaml': DATAFLOW, 'log.csv': 'meter;time;kw\r\n' });
  const start = () =>
    startHost(['run', join(folder, 'dataflow.yaml'), '--broker', broker], { DATABASE_URL: postgres.url });
  const reader = await start();
  await reader.waitForLog('has no records');
  await start();
  const count = async () => Number((await postgres.sql('SELECT count(*) FROM readings'))[0]![0]);

  // The logger runs fast, and flushes wherever its buffer ends.
  const text = readings.map(rowOf).join('');
  let [written, limit] = [0, Math.floor(text.length * 0.6)];
  const logger = setInterval(() => {
    appendFileSync(join(folder, 'log.csv'), text.slice(written, (written = Math.min(written + 4093, limit))));
  }, 20);
  try {
    await waitFor(async () => (await count()) > readings.length * 0.55);
    limit = text.length;
    await reader.kill('SIGKILL');
    await waitFor(async () => (await count()) >= readings.length);
  } finally {
    clearInterval(logger);
  }
  const stored = await postgres.sql(
    'SELECT meter, extract(epoch FROM time)::int, kw FROM readings ORDER BY 2, 1',
  );
  expect(stored).toEqual(readings.map(({ meter, second, kw }) => [meter, second, kw]));
});
