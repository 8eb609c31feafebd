import { codeOf, ignore } from '@dataflow-host/common';
import type { Connection } from '../connector';
import type { PostgresDatabase } from '../postgres/postgres-database';
import { type Change, type Kept, type KeyStore, SWEEP_EVERY_MS } from './key-store';

/** A format that older releases cannot read gets another name. */
const TABLE = 'dataflow_keys_v1';
const UNDEFINED_TABLE = '42P01';
const ATTEMPT_MS = 10_000;
const ROWS_PER_SWEEP = 10_000;

/** The lock keeps replicas that start together from colliding. */
const CREATE = `
  SELECT pg_advisory_xact_lock(hashtext('${TABLE}'));
  CREATE TABLE IF NOT EXISTS ${TABLE} (
    space text, key text, value text NOT NULL, version text NOT NULL, expires_at timestamptz NOT NULL,
    PRIMARY KEY (space, key)
  );
  CREATE INDEX IF NOT EXISTS ${TABLE}_expiry ON ${TABLE} (expires_at)`;

const READ = `SELECT key, value, version FROM ${TABLE} WHERE space = $1 AND key = ANY ($2) AND expires_at > now()`;

const OVERWRITE = `ON CONFLICT (space, key)
  DO UPDATE SET value = excluded.value, version = excluded.version, expires_at = excluded.expires_at`;
const WRITE = `
  WITH changed AS (
    INSERT INTO ${TABLE} AS kept VALUES ($1, $2, $3, $4, now() + $5 * interval '1 ms') ${OVERWRITE}
    WHERE $6::text[] IS NULL OR kept.version = ANY ($6) OR kept.expires_at <= now()
    RETURNING space, version
  ), alongside AS (
    INSERT INTO ${TABLE} SELECT space, $7::text, $8::text, version, now() + $9 * interval '1 ms'
    FROM changed WHERE $7 IS NOT NULL ${OVERWRITE}
  )
  SELECT FROM changed`;

const SWEEP = `
  DELETE FROM ${TABLE} WHERE (space, key) IN (
    SELECT space, key FROM ${TABLE} WHERE expires_at < now() LIMIT ${ROWS_PER_SWEEP} FOR UPDATE SKIP LOCKED
  ) RETURNING 1`;

/** Keys that replicas share. The table is made when it is first missed, and only the server's clock counts. */
export class PostgresStore implements KeyStore {
  private nextSweepAt = 0;

  constructor(private readonly connection: Connection<unknown, PostgresDatabase>) {}

  async read(space: string, keys: readonly string[]): Promise<(Kept | undefined)[]> {
    const rows = await this.query<Kept & { key: string }>(READ, [space, keys]);
    return keys.map((key) => rows.find((row) => row.key === key));
  }

  async write(space: string, { key, value, version, keepMs, over, alongside }: Change): Promise<boolean> {
    const second = [alongside?.key, alongside?.value, alongside?.keepMs];
    const changed = await this.query(WRITE, [space, key, value, version, keepMs, over, ...second]);
    if (performance.now() >= this.nextSweepAt) this.sweep().catch(ignore);
    return changed.length > 0;
  }

  private async sweep(): Promise<void> {
    this.nextSweepAt = performance.now() + SWEEP_EVERY_MS;
    // The next write goes on with the rest, so that nothing is left running when the pipeline stops.
    if ((await this.query(SWEEP, [])).length === ROWS_PER_SWEEP) this.nextSweepAt = 0;
  }

  private async query<Row extends object>(sql: string, parameters: readonly unknown[]): Promise<Row[]> {
    const signal = AbortSignal.timeout(ATTEMPT_MS);
    const database = await this.connection.client(signal);
    return database.query<Row>(sql, parameters, signal).catch(async (error) => {
      if (codeOf(error) !== UNDEFINED_TABLE) throw error;
      await database.query(CREATE, [], signal);
      return database.query<Row>(sql, parameters, signal);
    });
  }
}
