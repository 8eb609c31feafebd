import assert from 'node:assert/strict';
import { chmodSync, createReadStream, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createTables, example, postgresEnvironment, query, rowCounts, writeReadings } from '../e2e/turbines';
import { BIN, Child, freePort, startHost, startPostgres, startSftp, tempFolder } from '../support';
import { interleave } from './statistics';
import type { Row, Suite } from './suite';
import { peakResidentMb } from './usage';

const ROWS = 1_000_000;
const SAMPLE_MS = 20;
const SETTLE_MS = 2000;
/** Takes minutes and gigabytes of disk, so it runs only when `--only` names it. */
const TENFOLD = 'csv-tenfold';

type Figures = { seconds: number; megabytes: number };
type Readings = Awaited<ReturnType<typeof readingsIn>>;

async function readingsIn(folder: string, rows: number) {
  const file = join(folder, 'readings.csv');
  const expected = writeReadings(file, rows);
  // Waiting for a new file to settle is no part of the work.
  await sleep(SETTLE_MS);
  return { folder, file, rows, expected };
}

/** Runs Node from start to end. */
async function measure(args: string[], env: NodeJS.ProcessEnv = {}): Promise<Figures> {
  const start = performance.now();
  const child = new Child(process.execPath, args, { input: '', env });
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

const runOnce = (name: string, env: NodeJS.ProcessEnv, ...flags: string[]) =>
  measure([BIN, 'run', example(name), '--once', '--state-dir', tempFolder(), ...flags], env);

async function countLines(file: string): Promise<number> {
  let count = 0;
  for await (const chunk of createReadStream(file) as AsyncIterable<Buffer>) {
    for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) count++;
  }
  return count;
}

/** Gives `write` an empty folder, and checks what it leaves there. */
const intoFiles = (readings: Readings, write: (out: string) => Promise<Figures>) => async () => {
  const out = tempFolder();
  const figures = await write(out);
  const good = await countLines(join(out, 'TurbineTimeseries.jsonl'));
  assert.deepEqual({ good, bad: await countLines(join(out, 'ErrorTimeseries.jsonl')) }, readings.expected);
  rmSync(out, { recursive: true });
  return figures;
};

const plainLoop = (readings: Readings) =>
  intoFiles(readings, (out) => measure([join(__dirname, 'records-plain-loop.mjs'), readings.file, out]));

function row(
  title: string,
  baseline: string,
  { rows }: Readings,
  [host, base]: Figures[],
  goal?: number,
): Row {
  return {
    Case: title,
    Rows: rows,
    'Rows/s': rows / host!.seconds,
    Baseline: baseline,
    'Baseline rows/s': rows / base!.seconds,
    Ratio: base!.seconds / host!.seconds,
    Goal: goal ?? null,
    'Peak MB': host!.megabytes,
  };
}

async function inProcess(rounds: number, rows: number): Promise<Row> {
  const readings = await readingsIn(tempFolder(), rows);
  const host = intoFiles(readings, (out) =>
    runOnce('turbines', { TURBINES_INBOX: readings.folder, TURBINES_OUT: out }),
  );
  const figures = await interleave(rounds, [host, plainLoop(readings)]);
  return row('CSV to JSON Lines, in one process', 'csv-parse loop', readings, figures, 0.5);
}

async function overRpc(rounds: number, rows: number): Promise<Row> {
  const readings = await readingsIn(tempFolder(), rows);
  const hosts = intoFiles(readings, async (out) => {
    const env = {
      TURBINES_INBOX: readings.folder,
      TURBINES_OUT: out,
      TURBINES_RPC_ID: 'benchmark',
      VALIDATION_PORT: String(await freePort()),
      ERRORS_PORT: String(await freePort()),
    };
    const receivers = await Promise.all(
      ['ValidationFlow,ErrorSender', 'ErrorFlow'].map((names) =>
        startHost(['run', example('turbines-rpc'), '--only', names], env),
      ),
    );
    const { seconds, megabytes } = await runOnce('turbines-rpc', env, '--only', 'IngestionFlow,ErrorSender');
    const peaks = receivers.map(({ pid }) => peakResidentMb(pid));
    for (const receiver of receivers) await receiver.stop();
    return { seconds, megabytes: Math.max(megabytes, ...peaks) };
  });
  const figures = await interleave(rounds, [hosts, plainLoop(readings)]);
  return row('The same in three processes over SDC RPC', 'csv-parse loop', readings, figures);
}

async function intoPostgres(rounds: number, rows: number): Promise<Row> {
  const [sftp, postgres] = await Promise.all([startSftp(), startPostgres()]);
  const readings = await readingsIn(sftp.root, rows);
  // For COPY, the server reads the file itself.
  chmodSync(sftp.root, 0o755);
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
      `COPY turbine_timeseries FROM '${readings.file}' (FORMAT csv, HEADER)
       WHERE turbine_id IS NOT NULL AND active_power IS NOT NULL AND wind_speed >= 0`,
    );
    return { seconds: (performance.now() - start) / 1000, megabytes: 0 };
  };
  const figures = await interleave(rounds, [
    intoTables(readings.expected.bad, () =>
      runOnce('turbines-postgres', postgresEnvironment(sftp, postgres)),
    ),
    intoTables(0, copy),
  ]);
  return row('SFTP to PostgreSQL, by upsert', 'COPY of a local file', readings, figures);
}

const cases = { csv: inProcess, 'sdc-rpc': overRpc, postgres: intoPostgres };

export const recordsSuite: Suite = {
  name: 'records',
  title: 'The turbine example, from start to exit',
  cases: [...Object.keys(cases), TENFOLD],
  async run({ quick, wants }) {
    const rows: Row[] = [];
    for (const [name, run] of Object.entries(cases))
      if (wants(name)) rows.push(await run(quick ? 1 : 5, ROWS));
    if (wants(TENFOLD) && !wants('records')) rows.push(await inProcess(1, ROWS * 10));
    return rows;
  },
};
