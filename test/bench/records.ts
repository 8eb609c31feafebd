import assert from 'node:assert/strict';
import { chmodSync, createReadStream, rmSync, statSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createTables, example, postgresEnvironment, query, rowCounts } from '../e2e/turbines';
import {
  BIN,
  Child,
  freePort,
  startHost,
  startPostgres,
  startRabbitMq,
  startSftp,
  tempFolder,
  waitFor,
} from '../support';
import { requireProgram } from '../support/programs';
import { type Job, JOBS, type Readings, writeJob } from './records-jobs';
import { interleave } from './statistics';
import type { Row, Suite } from './suite';
import { peakResidentMb } from './usage';

const SAMPLE_MS = 20;
const SETTLE_MS = 2000;
/** Takes gigabytes of disk, so it runs only when `--only` names it. */
const TENFOLD = 'csv-tenfold';
const MILLER_FILTER =
  '$TurbineId != "" && $UTCTime != "" && is_numeric($ActivePower) && $WindSpeed >= 0 && $RotorSpeed >= 0';

type Figures = { seconds: number; megabytes: number };

async function readingsFor(job: Job, folder?: string): Promise<Readings> {
  const readings = writeJob(job, folder);
  // Waiting for a new file to settle is no part of the work.
  await sleep(SETTLE_MS);
  return readings;
}

/** Runs a program from start to end. */
async function measure(program: string, args: string[], env: NodeJS.ProcessEnv = {}): Promise<Figures> {
  const start = performance.now();
  const child = new Child(program, args, { input: '', env });
  let megabytes = 0;
  const sampler = setInterval(() => {
    try {
      megabytes = peakResidentMb(child.pid);
    } catch {
      // The process has just ended.
    }
  }, SAMPLE_MS);
  const { code } = await child.exited;
  clearInterval(sampler);
  if (code !== 0) throw child.failure(`ended with ${code}`);
  return { seconds: (performance.now() - start) / 1000, megabytes };
}

const runOnce = (dataflow: string, env: NodeJS.ProcessEnv, ...flags: string[]) =>
  measure(process.execPath, [BIN, 'run', dataflow, '--once', '--state-dir', tempFolder(), ...flags], env);

async function countLines(file: string): Promise<number> {
  let count = 0;
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) count++;
  }
  return count;
}

/** Gives `write` an empty folder, and checks what it leaves there. The baselines keep no bad rows. */
function intoFiles({ expected }: Readings, write: (out: string) => Promise<Figures>, keepsBad = true) {
  return async () => {
    const out = tempFolder();
    const figures = await write(out);
    assert.equal(await countLines(join(out, 'TurbineTimeseries.jsonl')), expected.good);
    if (keepsBad) assert.equal(await countLines(join(out, 'ErrorTimeseries.jsonl')), expected.bad);
    rmSync(out, { recursive: true });
    return figures;
  };
}

const oneHost = (readings: Readings) =>
  intoFiles(readings, (out) =>
    runOnce(readings.dataflow, { TURBINES_INBOX: readings.folder, TURBINES_OUT: out }),
  );

async function miller(readings: Readings) {
  const { millerInput = ['--icsv'], millerPut } = readings.job;
  const verbs = [...(millerPut ? ['put', millerPut, 'then'] : []), 'filter', MILLER_FILTER];
  const command = [await requireProgram('miller'), ...millerInput, '--ojsonl', ...verbs, readings.path];
  const write = (out: string) =>
    measure('sh', ['-c', 'exec "$@" > "$0"', join(out, 'TurbineTimeseries.jsonl'), ...command]);
  return intoFiles(readings, write, false);
}

async function duckDb(readings: Readings) {
  const program = await requireProgram('duckdb');
  const copy = (out: string) => `SET autoinstall_known_extensions = false;
    COPY (FROM read_csv('${readings.path}', types = { UTCTime: VARCHAR })
      WHERE TurbineId IS NOT NULL AND ActivePower IS NOT NULL AND WindSpeed >= 0 AND RotorSpeed >= 0)
    TO '${join(out, 'TurbineTimeseries.jsonl')}' (FORMAT json)`;
  return intoFiles(readings, (out) => measure(program, ['-no-init', '-c', copy(out)]), false);
}

function row(
  title: string,
  baseline: string,
  { job }: Readings,
  [host, base]: Figures[],
  goal?: number,
): Row {
  return {
    Case: title,
    Rows: job.rows,
    'Rows/s': job.rows / host!.seconds,
    Baseline: baseline,
    'Baseline rows/s': job.rows / base!.seconds,
    Ratio: base!.seconds / host!.seconds,
    Goal: goal ?? null,
    'Peak MB': host!.megabytes,
  };
}

async function againstMiller(rounds: number, job: Job): Promise<Row[]> {
  const readings = await readingsFor(job);
  const ceiling = job === JOBS.csv ? [await duckDb(readings)] : [];
  const [host, base, best] = await interleave(rounds, [
    oneHost(readings),
    await miller(readings),
    ...ceiling,
  ]);
  rmSync(readings.path);
  return [
    row(job.title, 'Miller', readings, [host!, base!], job.goal),
    ...(best ? [row(job.title, 'DuckDB, the ceiling', readings, [host!, best])] : []),
  ];
}

/** Starts a host for each of the later pipelines, and times all from the start of the first. */
async function threeHosts(
  rounds: number,
  title: string,
  setUp: () => Promise<{ name: string; only: string[]; env: NodeJS.ProcessEnv }>,
): Promise<Row[]> {
  const readings = await readingsFor(JOBS.csv);
  const hosts = intoFiles(readings, async (out) => {
    const { name, only, env: own } = await setUp();
    const env = { ...own, TURBINES_INBOX: readings.folder, TURBINES_OUT: out };
    const later = await Promise.all(
      only.slice(1).map((names) => startHost(['run', example(name), '--only', names], env)),
    );
    const start = Date.now();
    const { megabytes } = await runOnce(example(name), env, '--only', only[0]!);
    const exitedAt = Date.now();
    // A queue may still hold batches when the first host has gone.
    const files = ['TurbineTimeseries.jsonl', 'ErrorTimeseries.jsonl'].map((file) => join(out, file));
    const lastWriteAt = () =>
      Math.max(...files.map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? Infinity));
    await waitFor(() => Date.now() - lastWriteAt() > SETTLE_MS, { timeoutMs: 120_000 });
    const peaks = later.map(({ pid }) => peakResidentMb(pid));
    for (const host of later) await host.stop();
    return {
      seconds: (Math.max(exitedAt, lastWriteAt()) - start) / 1000,
      megabytes: Math.max(megabytes, ...peaks),
    };
  });
  return [row(title, 'one host', readings, await interleave(rounds, [hosts, oneHost(readings)]), 0.5)];
}

const overRpc = (rounds: number) =>
  threeHosts(rounds, 'Three hosts over SDC RPC', async () => ({
    name: 'turbines-rpc',
    only: ['IngestionFlow,ErrorSender', 'ValidationFlow,ErrorSender', 'ErrorFlow'],
    env: {
      TURBINES_RPC_ID: 'benchmark',
      VALIDATION_PORT: String(await freePort()),
      ERRORS_PORT: String(await freePort()),
    },
  }));

async function overRabbitMq(rounds: number): Promise<Row[]> {
  const broker = await startRabbitMq();
  const rows = await threeHosts(rounds, 'Three hosts over RabbitMQ', async () => ({
    name: 'turbines',
    only: ['IngestionFlow', 'ValidationFlow', 'ErrorFlow'],
    env: { DATAFLOW_BROKER_URL: await broker.management.newVhost(broker.url) },
  }));
  await broker.stop();
  return rows;
}

async function intoPostgres(rounds: number): Promise<Row[]> {
  const [sftp, postgres] = await Promise.all([startSftp(), startPostgres()]);
  const readings = await readingsFor(JOBS.csv, sftp.root);
  // For COPY, the server reads the file itself.
  chmodSync(sftp.root, 0o755);
  // Over SFTP a file counts as new when it is first seen, so the host would wait for it to settle.
  const yaml = readFileSync(join(example('turbines-postgres'), 'dataflow.yaml'), 'utf8');
  const dataflow = tempFolder({
    'dataflow.yaml': yaml.replace(/^( +)serverConfiguration:.*$/m, '$&\n$1settleSeconds: 0'),
  });
  const intoTables = (bad: number, write: () => Promise<Figures>) => async () => {
    await createTables(postgres);
    const figures = await write();
    assert.deepEqual(await rowCounts(postgres), { ...readings.expected, bad });
    return figures;
  };
  const copy = async () => {
    const start = performance.now();
    await query(
      postgres,
      `COPY turbine_timeseries FROM '${readings.path}' (FORMAT csv, HEADER)
       WHERE turbine_id IS NOT NULL AND active_power IS NOT NULL AND wind_speed >= 0`,
    );
    return { seconds: (performance.now() - start) / 1000, megabytes: 0 };
  };
  const load = () => runOnce(dataflow, postgresEnvironment(sftp, postgres));
  const [inserted, updated, copied] = await interleave(rounds, [
    intoTables(readings.expected.bad, load),
    intoTables(readings.expected.bad, () => copy().then(load)),
    intoTables(0, copy),
  ]);
  return [
    row('SFTP to PostgreSQL, by upsert', 'COPY of a local file', readings, [inserted!, copied!], 0.5),
    row('The same, where every key is there', 'COPY into an empty table', readings, [updated!, copied!]),
  ];
}

const cases: Record<string, (rounds: number) => Promise<Row[]>> = {
  ...Object.fromEntries(
    Object.entries(JOBS).map(([name, job]) => [name, (rounds) => againstMiller(rounds, job)]),
  ),
  'records-rabbitmq': overRabbitMq,
  'sdc-rpc': overRpc,
  postgres: intoPostgres,
};

export const recordsSuite: Suite = {
  name: 'records',
  title: 'The turbine example, from start to exit',
  cases: [...Object.keys(cases), TENFOLD],
  async run({ quick, wants }) {
    const rows: Row[] = [];
    for (const [name, run] of Object.entries(cases))
      if (wants(name)) rows.push(...(await run(quick ? 1 : 3)));
    if (wants(TENFOLD) && !wants('records'))
      rows.push(...(await againstMiller(1, { ...JOBS.csv, rows: JOBS.csv.rows * 10 })));
    return rows;
  },
};
