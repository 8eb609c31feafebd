import { ignore, messageOf } from '@dataflow-host/common';
import { DataError } from '@dataflow-host/pipeline';
import type { DatabaseError, Pool, PoolConfig, QueryResultRow } from 'pg';

const CONNECT_TIMEOUT_MS = 10_000;
const KEEP_ALIVE_AFTER_MS = 10_000;

/**
 * SQLSTATE classes that say nothing against a row: connection, feature, transaction state, login, database,
 * schema, deadlock, syntax or privilege, resources, locks, shutdown, system, configuration and internal errors.
 */
const NOT_THE_ROW = /^(?:08|0A|25|28|3D|3F|40|42|53|55|57|58|F0|XX)/;

/** The database refused a row. Whatever else goes wrong is an outage. */
export class RowRejectedError extends DataError {
  constructor({ message, detail, code }: DatabaseError) {
    super('ROW_REJECTED', `${message} (SQLSTATE ${code})${detail ? `. ${detail}` : ''}`);
  }
}

/** A pool of connections, opened on first use. */
export class PostgresDatabase {
  private pool?: Promise<Pool>;

  constructor(private readonly url: () => string) {}

  /** Runs one statement, as its own transaction. An abort drops the connection. */
  async query<Row extends QueryResultRow>(
    sql: string,
    parameter: string,
    signal: AbortSignal,
  ): Promise<Row[]> {
    const pool = await (this.pool ??= openPool({ connectionString: this.url() }));
    const client = await pool.connect().catch((error: Error) => {
      throw new Error(`Cannot connect to PostgreSQL: ${messageOf(error)}`);
    });
    const drop = (): void => void client.end();
    signal.addEventListener('abort', drop);
    let isSound = true;
    try {
      signal.throwIfAborted();
      return (await client.query<Row>(sql, [parameter])).rows;
    } catch (error) {
      isSound = isAboutRow(error as DatabaseError);
      throw isSound ? new RowRejectedError(error as DatabaseError) : error;
    } finally {
      signal.removeEventListener('abort', drop);
      client.release(!isSound);
    }
  }

  async close(): Promise<void> {
    await (await this.pool)?.end();
  }
}

async function openPool(connection: PoolConfig): Promise<Pool> {
  const { default: pg } = await import('pg');
  const pool = new pg.Pool({
    ...connection,
    fallback_application_name: 'dataflow-host',
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: KEEP_ALIVE_AFTER_MS,
  });
  // A lost connection also fails its statement, or is replaced if idle. Unheard, it would end the process.
  return pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
}

function isAboutRow({ severity, code = '', routine }: DatabaseError): boolean {
  if (severity === undefined) return false;
  // Row-level security, and a value for a generated column, share their class with faults of the set-up.
  return !NOT_THE_ROW.test(code) || routine === 'ExecWithCheckOptions' || code === '428C9';
}
