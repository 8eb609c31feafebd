import { copyFileSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from 'pg';
import {
  eventually,
  freePort,
  newVhost,
  type Postgres,
  run,
  runCli,
  type Sftp,
  spawnHost,
  startHost,
  startPostgres,
  startSftp,
  tempFolder,
  waitFor,
} from '../support';
import {
  countersIn,
  createTables,
  example,
  postgresEnvironment,
  query,
  readLines,
  rowCounts,
  SAMPLE,
  writeReadings,
} from './turbines';

const COUNTERS = {
  IngestionFlow: [432, 431, 1, 0],
  ValidationFlow: [431, 429, 2, 0],
  ErrorFlow: [3, 3, 0, 0],
};
const ERRORS = [
  { line: 59, pipeline: 'IngestionFlow', description: 'String to Float' },
  { line: 205, pipeline: 'ValidationFlow', description: 'Check TurbineId and UTCTime' },
  { line: 390, pipeline: 'ValidationFlow', description: 'Check negative values' },
].map((error) => ({ ...error, file: 'turbines-432.csv' }));

function expectSampleIn(out) {
  const readings = readLines(out, 'TurbineTimeseries');
  expect(readings).toHaveLength(429);
  expect(readings[0]).toEqual({
    TurbineId: 'WT-01',
    UTCTime: '2026-03-14T00:00:00Z',
    WindSpeed: 7.35,
    ActivePower: 413.4,
    RotorSpeed: 12.98,
  });
  const errors = readLines(out, 'ErrorTimeseries').sort((a, b) => a.error.line - b.error.line);
  expect(errors.map(({ error }) => error)).toMatchObject(ERRORS);
  expect(errors[0]).toMatchObject({
    record: { WindSpeed: '10.24', ActivePower: '' },
    message: expect.stringContaining('could not be read'),
  });
  expect(errors[2].message).toBe('The reading is not valid: WindSpeed must be >= 0, but is the number -9.3');
}

describe('the turbine example', () => {
  it('gives the same counters and files each time that the demo runs', async () => {
    const env = { ...process.env, TURBINES_OUT: tempFolder() };
    const demo = (...args) =>
      run(process.execPath, [join(example('turbines'), 'demo.mjs'), ...args], { env });
    expect(countersIn(await demo())).toEqual(COUNTERS);
    expect(countersIn(await demo('--nodes'))).toMatchObject({
      ...COUNTERS,
      'ProcessRecords@1 (String to Float)': [432, 431, 1, 0],
      'Validate@1 (Check TurbineId and UTCTime)': [431, 430, 1, 0],
      'Validate@1 (Check negative values)': [430, 429, 1, 0],
    });
    expectSampleIn(env.TURBINES_OUT);
  });

  it('says why a second run on the same state reads nothing', async () => {
    const env = { TURBINES_OUT: tempFolder(), DATAFLOW_STATE_DIR: tempFolder() };
    const once = () => runCli(['run', example('turbines'), '--once'], { env });
    expect((await once()).stderr).not.toContain('Passed over');
    expect((await once()).stderr).toContain('Passed over 1 of 1 files: read before, and unchanged');
    expectSampleIn(env.TURBINES_OUT);
  });

  it('runs in three processes over SDC RPC, with the receivers started last', async () => {
    const env = {
      TURBINES_OUT: tempFolder(),
      TURBINES_RPC_ID: 'a-shared-secret',
      VALIDATION_PORT: String(await freePort()),
      ERRORS_PORT: String(await freePort()),
    };
    const only = (names) => ['run', example('turbines-rpc'), '--only', names];
    const ingestion = await spawnHost([...only('IngestionFlow,ErrorSender'), '--once'], env);
    await ingestion.waitForLog('ECONNREFUSED');
    const validation = await spawnHost(only('ValidationFlow,ErrorSender'), env);
    await validation.waitForLog('ECONNREFUSED');
    const errors = await spawnHost(only('ErrorFlow'), env);

    const { code, stdout } = await ingestion.exited;
    expect([code, countersIn(stdout).IngestionFlow]).toEqual([0, COUNTERS.IngestionFlow]);
    expectSampleIn(env.TURBINES_OUT);
    expect(ingestion.stderr + validation.stderr + errors.stderr).not.toContain(env.TURBINES_RPC_ID);
  });
});

describe('the turbine example in three processes, from SFTP over RabbitMQ into PostgreSQL', () => {
  let sftp: Sftp;
  let postgres: Postgres;
  let env: NodeJS.ProcessEnv;
  const only = (name) => ['run', example('turbines-postgres'), '--only', name];

  beforeAll(async () => {
    [sftp, postgres] = await Promise.all([startSftp(), startPostgres()]);
  });

  beforeEach(async () => {
    for (const name of readdirSync(sftp.root)) rmSync(join(sftp.root, name));
    await createTables(postgres);
    env = { ...postgresEnvironment(sftp, postgres), DATAFLOW_BROKER_URL: await newVhost() };
  });

  async function expectSampleInTables() {
    await eventually(async () => expect(await rowCounts(postgres)).toEqual({ good: 429, bad: 3 }));
    const errors = 'SELECT line::int, pipeline, step AS description, file FROM error_timeseries ORDER BY 1';
    expect(await query(postgres, errors)).toEqual(ERRORS);
  }

  it('counts the same when each pipeline has finished before the next one starts', async () => {
    copyFileSync(SAMPLE, join(sftp.root, 'turbines-432.csv'));
    for (const [name, counters] of Object.entries(COUNTERS)) {
      const { stdout } = await runCli([...only(name), '--once', '--state-dir', tempFolder()], { env });
      expect(countersIn(stdout)).toEqual({ [name]: counters });
    }
    await expectSampleInTables();
    expect(existsSync(join(sftp.root, 'turbines-432.csv'))).toBe(true);
  });

  it('fills the tables when the pipelines start from last to first, before the database and the file', async () => {
    await postgres.stop();
    const hosts = [];
    for (const name of Object.keys(COUNTERS).reverse()) hosts.push(await startHost(only(name), env));
    copyFileSync(SAMPLE, join(sftp.root, 'turbines-432.csv'));
    await hosts[1].waitForLog('Cannot connect to PostgreSQL');
    await postgres.start();
    await expectSampleInTables();
    for (const host of hosts) expect((await host.stop()).stderr).not.toContain(postgres.password);
  });

  it('loses and doubles no row when ValidationFlow is killed in the middle of a file', async () => {
    const expected = writeReadings(join(sftp.root, 'long.csv'), 60_000);
    const [validation] = await Promise.all(
      ['ValidationFlow', 'ErrorFlow'].map((name) => startHost(only(name), env)),
    );
    // A row that another transaction holds keeps one batch from the middle of the file unfinished.
    const blocker = new Client(postgres.url);
    await blocker.connect();
    await blocker.query(
      "BEGIN; INSERT INTO turbine_timeseries VALUES ('WT-20', '2026-01-05T04:00:00Z', 0, 0, 0)",
    );
    await startHost(only('IngestionFlow'), env);
    await waitFor(async () => (await query(postgres, 'SELECT FROM pg_locks WHERE NOT granted')).length);
    await validation.kill();
    expect((await rowCounts(postgres)).good).toBeLessThan(expected.good);
    await blocker.end();

    await startHost(only('ValidationFlow'), env);
    await eventually(async () => expect(await rowCounts(postgres)).toEqual(expected), { intervalMs: 200 });
    expect(await query(postgres, 'SELECT DISTINCT line FROM error_timeseries')).toHaveLength(expected.bad);
  });
});
