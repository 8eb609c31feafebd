import { codeOf, ignore, messageOf } from '@dataflow-host/common';
import type { ClientConfig, Pool, PoolClient, QueryResultRow } from 'pg';
import { type ClientLife, untilAborted } from '../connector';
import { type PostgresConfiguration, type Route, routesOf } from './postgres.configuration';
import { READ_ONLY_TRANSACTION } from './sql-state';
import { isStatementError, type Statement, type StatementResult, Transaction } from './transaction';

const CONNECT_TIMEOUT_MS = 10_000;
const KEEP_ALIVE_AFTER_MS = 10_000;

/** A pool of connections to one server. An abort drops the connection that was in use. */
export class PostgresDatabase {
  private constructor(
    private readonly pool: Pool,
    private readonly route: Route,
    private readonly life: ClientLife,
    private readonly answerMs?: number,
  ) {}

  /** Takes the first of the URL's servers that lets us in. */
  static async open(configuration: PostgresConfiguration, life: ClientLife): Promise<PostgresDatabase> {
    const reasons = new Set<string>();
    for (const route of routesOf(configuration)) {
      const pool = await newPool(route);
      const database = new PostgresDatabase(pool, route, { ...life, lost: ignore });
      try {
        const [session] = await database.query('SHOW transaction_read_only', [], life.signal);
        if (!route.mustBePrimary || session!.transaction_read_only === 'off')
          return new PostgresDatabase(pool, route, life);
        reasons.add('The server is a standby, or takes no writes');
      } catch (error) {
        reasons.add(messageOf(error));
      }
      pool.end().catch(ignore);
    }
    throw new Error([...reasons].join('. '));
  }

  /** The same pool, on which a connection that is silent for `answerMs` is lost. The wait for a free one does not count. */
  answeringWithin(answerMs: number): PostgresDatabase {
    return new PostgresDatabase(this.pool, this.route, this.life, answerMs);
  }

  /** Runs one statement as its own transaction. Parameters and rows are converted as `pg` does it. */
  query<Row extends QueryResultRow>(
    sql: string,
    parameters: readonly unknown[],
    signal: AbortSignal,
  ): Promise<Row[]> {
    return this.withClient(signal, async (client) => (await client.query<Row>(sql, [...parameters])).rows);
  }

  /**
   * Runs the statements as one transaction, in one round trip.
   * @param isReadOnly They make the transaction so, and a refused write says nothing about the server.
   */
  transact(
    statements: readonly Statement[],
    signal: AbortSignal,
    isReadOnly = false,
  ): Promise<StatementResult[]> {
    const work = (client: PoolClient): Promise<StatementResult[]> =>
      new Promise((resolve, reject) => client.query(new Transaction(statements, resolve, reject)));
    return this.withClient(signal, work, isReadOnly);
  }

  close(): Promise<void> {
    return this.pool.end();
  }

  private async withClient<T>(
    signal: AbortSignal,
    work: (client: PoolClient) => Promise<T>,
    isReadOnly = false,
  ): Promise<T> {
    const client = await this.connect(signal);
    let isSound = true;
    try {
      return await untilAborted(this.inTime(work(client)), signal);
    } catch (error) {
      isSound = isStatementError(error) && !/^(?:08|57P)/.test(error.code ?? '');
      // After a switchover, another of the URL's servers takes the writes.
      if (this.route.mustBePrimary && !isReadOnly && codeOf(error) === READ_ONLY_TRANSACTION)
        this.life.lost(error as Error);
      throw error;
    } finally {
      client.release(!isSound);
    }
  }

  private inTime<T>(answer: Promise<T>): Promise<T> {
    const { answerMs } = this;
    if (answerMs === undefined) return answer;
    return new Promise((resolve, reject) => {
      const giveUp = (): void => reject(new Error(`PostgreSQL has not answered for ${answerMs / 1000} s`));
      const timer = setTimeout(giveUp, answerMs).unref();
      void answer.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  }

  private async connect(signal: AbortSignal): Promise<PoolClient> {
    signal.throwIfAborted();
    // A pool that is closed meanwhile never answers those who wait for it.
    const connecting = this.pool.connect();
    try {
      return await untilAborted(untilAborted(connecting, this.life.signal), signal);
    } catch (cause) {
      connecting.then((client) => client.release(), ignore);
      signal.throwIfAborted();
      const error = this.life.signal.aborted
        ? (this.life.signal.reason as Error)
        : new Error(`Cannot connect to PostgreSQL: ${messageOf(cause)}`);
      this.life.lost(error);
      throw error;
    }
  }
}

async function newPool({ connectionString }: Route): Promise<Pool> {
  const { default: pg } = await import('pg');
  // The pool would apply this limit also to the wait for a connection that is merely busy.
  class Client extends pg.Client {
    constructor(config?: ClientConfig) {
      super({ ...config, connectionTimeoutMillis: CONNECT_TIMEOUT_MS });
    }
  }
  const pool = new pg.Pool({
    Client,
    connectionString,
    fallback_application_name: 'dataflow-host',
    keepAlive: true,
    keepAliveInitialDelayMillis: KEEP_ALIVE_AFTER_MS,
  });
  // A lost connection also fails its statement, or is replaced if idle. Unheard, it would end the process.
  return pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
}
