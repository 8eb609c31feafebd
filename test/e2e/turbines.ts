import { closeSync, existsSync, openSync, readFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from 'pg';
import { type Postgres, PROJECT_ROOT, type Sftp } from '../support';

export const example = (name: string) => join(PROJECT_ROOT, 'examples', name);
export const SAMPLE = join(example('turbines'), 'inbox/turbines-432.csv');

/** The cells of a good row, which differ with its number. */
export function readingCells(row: number): string[] {
  const wind = ((row * 7919) % 2000) / 100;
  const time = new Date(Date.UTC(2026, 0, 1, 0, Math.floor(row / 50) * 10)).toISOString().replace('.000', '');
  return [
    `WT-${(row % 50) + 10}`,
    time,
    wind.toFixed(2),
    (wind ** 2.5).toFixed(1),
    (6 + wind / 2).toFixed(2),
  ];
}

/** Writes a file like the sample, with one row of each of its three faults in every 10,000. */
export function writeReadings(path: string, rows: number): { good: number; bad: number } {
  const file = openSync(path, 'w');
  let text = 'TurbineId,UTCTime,WindSpeed,ActivePower,RotorSpeed\n';
  let bad = 0;
  for (let row = 0; row < rows; row++) {
    const cells = readingCells(row);
    const fault = [57, 203, 388].indexOf(row % 10_000);
    if (fault >= 0) bad++;
    if (fault === 0) cells[3] = '';
    if (fault === 1) cells[0] = '';
    if (fault === 2) cells[2] = '-9.30';
    text += `${cells.join()}\n`;
    if (text.length > 1e6 || row === rows - 1) {
      writeSync(file, text);
      text = '';
    }
  }
  closeSync(file);
  return { good: rows - bad, bad };
}

export function readLines(folder: string, name: string): any[] {
  const path = join(folder, `${name}.jsonl`);
  if (!existsSync(path)) return [];
  return readFileSync(path, 'utf8')
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

/** The table of `run --once`: input, output, error and discarded for each name. */
export function countersIn(stdout: string): Record<string, number[]> {
  const rows = stdout.replaceAll(',', '').matchAll(/^\s*(\S.*?)((?:\s+\d+){4})\s*$/gm);
  return Object.fromEntries(
    [...rows].map(([, name, cells]) => [name, cells!.trim().split(/\s+/).map(Number)]),
  );
}

export function postgresEnvironment(sftp: Sftp, postgres: Postgres): NodeJS.ProcessEnv {
  return {
    SFTP_HOST: sftp.host,
    SFTP_PORT: String(sftp.port),
    SFTP_USER: sftp.username,
    SFTP_PRIVATE_KEY: sftp.privateKey,
    SFTP_HOST_KEY: sftp.hostKey,
    DATABASE_URL: postgres.url,
  };
}

export async function query(postgres: Postgres, text: string): Promise<any[]> {
  const client = new Client(postgres.url);
  await client.connect();
  return client
    .query(text)
    .then(({ rows }) => rows)
    .finally(() => client.end());
}

export async function createTables(postgres: Postgres): Promise<void> {
  const schema = readFileSync(join(example('turbines-postgres'), 'schema.sql'), 'utf8');
  await query(postgres, `DROP TABLE IF EXISTS turbine_timeseries, error_timeseries; ${schema}`);
}

export async function rowCounts(postgres: Postgres): Promise<{ good: number; bad: number }> {
  const count = (table: string) => `(SELECT count(*)::int FROM ${table})`;
  return (
    await query(postgres, `SELECT ${count('turbine_timeseries')} good, ${count('error_timeseries')} bad`)
  )[0];
}
