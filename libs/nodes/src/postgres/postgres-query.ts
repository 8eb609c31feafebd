import { codeOf } from '@dataflow-host/common';
import { DataError, type Json, JsonArray, JsonObject, Shape } from '@dataflow-host/pipeline';
import type { TimeZone } from '../values';
import { describeTypes } from './catalog';
import type { PostgresDatabase } from './postgres-database';
import { LIMIT_LOCK_WAIT } from './row-statements';
import { describeRefusal, isAboutData, LOCK_NOT_AVAILABLE, READ_ONLY_TRANSACTION } from './sql-state';
import { isStatementError, type Statement, type StatementResult } from './transaction';
import { inputFor, parameterText, type ValueInput } from './value-input';
import { type ArrayParser, OUTPUT_SETTINGS, outputFor, type ValueOutput } from './value-output';

const QUERY_CANCELED = '57014';
/** Once the statement has been parsed, these come from a type's input function. */
const BAD_VALUE = ['42601', 'XX000'];
const TEXT_ARRAY_OID = 1009;
/** A server that has not even reported the timeout by then is taken for lost. */
const GRACE_MS = 5000;

export interface QuerySettings {
  readonly sql: string;
  readonly parameterCount: number;
  readonly maxRows: number;
  readonly timeoutMs: number;
  readonly timeZone?: TimeZone;
}

export interface QueryResult {
  readonly rows: JsonArray;
  /** About how much memory they take. */
  readonly bytes: number;
}

/** The statement was run read-only, and would have changed something. */
export class WouldWriteError extends DataError {
  constructor() {
    super('WOULD_WRITE', 'The statement changes data');
  }
}

interface Prepared {
  readonly inputs: readonly ValueInput[];
  outputs?: { readonly signature: string; readonly shape: Shape; readonly columns: readonly ValueOutput[] };
}

/** One node's statement. Its values mean the same whatever the server's settings. */
export class PostgresQuery {
  private prepared?: Prepared;

  constructor(private readonly settings: QuerySettings) {}

  /** One attempt. Throws `DataError` unless the failure is an outage. */
  async run(
    server: PostgresDatabase,
    values: readonly Json[],
    isReadOnly: boolean,
    signal: AbortSignal,
  ): Promise<QueryResult> {
    const { sql, maxRows, timeoutMs } = this.settings;
    const database = server.answeringWithin(timeoutMs + GRACE_MS);
    try {
      const prepared = (this.prepared ??= await this.prepare(database, signal));
      const parameters = values.map((value, index) => parameterOf(value, prepared.inputs[index]!, index));
      const statements = [this.opening(isReadOnly), { sql, parameters, mostRows: maxRows + 1 }];
      const [, result] = await database.transact(statements, signal, isReadOnly).catch((error: unknown) => {
        throw this.explain(error, isReadOnly);
      });
      if (result!.rows.length > maxRows)
        throw new DataError('TOO_MANY_ROWS', `The query has more than ${maxRows} rows ('maxRows')`);
      return await convert(result!, prepared, database, signal);
    } catch (error) {
      // The types of the parameters follow those of the columns, which may have changed.
      this.prepared = undefined;
      if (codeOf(error) !== LOCK_NOT_AVAILABLE) throw error;
      throw new Error('Another session holds a lock that the query needs', { cause: error });
    }
  }

  private async prepare(database: PostgresDatabase, signal: AbortSignal): Promise<Prepared> {
    const { sql, parameterCount, timeZone } = this.settings;
    const [, described] = await database.transact(
      [this.opening(false), { sql, isOnlyDescribed: true }],
      signal,
    );
    const oids = described!.parameterTypes!.map(String);
    if (oids.length !== parameterCount)
      throw new Error(
        `The statement takes ${oids.length} parameters, but 'parameters' has ${parameterCount}`,
      );
    const types = await describeTypes(database, oids, signal);
    return { inputs: oids.map((oid) => inputFor(types.get(oid)!, timeZone)) };
  }

  private opening(isReadOnly: boolean): Statement {
    const { timeoutMs, timeZone } = this.settings;
    const settings = Object.entries({
      ...OUTPUT_SETTINGS,
      TimeZone: timeZone?.name ?? 'UTC',
      statement_timeout: `${Math.ceil(timeoutMs)}`,
      ...(isReadOnly && { transaction_read_only: 'on' }),
    });
    const calls = settings.map(([name], index) => `set_config('${name}', $${index + 1}, true)`);
    return {
      sql: `SELECT ${LIMIT_LOCK_WAIT}, ${calls.join(', ')}`,
      parameters: settings.map(([, value]) => value),
    };
  }

  private explain(error: unknown, isReadOnly: boolean): unknown {
    if (!isStatementError(error)) return error;
    const { code = '' } = error;
    if (code === READ_ONLY_TRANSACTION && isReadOnly) return new WouldWriteError();
    if (code === QUERY_CANCELED) {
      const message = `The query was cancelled, or took longer than ${this.settings.timeoutMs / 1000} s ('timeoutSeconds')`;
      return new DataError('QUERY_TIMEOUT', message, { isTransient: true });
    }
    const isBadValue = isAboutData(error) || BAD_VALUE.includes(code);
    return isBadValue ? new DataError('QUERY_REJECTED', describeRefusal(error)) : error;
  }
}

function parameterOf(value: Json, input: ValueInput, index: number): string | null {
  try {
    return parameterText(input(value));
  } catch (error) {
    if (!(error instanceof DataError)) throw error;
    const code = error.code === 'ROW_REJECTED' ? 'QUERY_REJECTED' : error.code;
    throw new DataError(code, `Parameter $${index + 1}: ${error.message}`);
  }
}

async function convert(
  { fields, rows }: StatementResult,
  prepared: Prepared,
  database: PostgresDatabase,
  signal: AbortSignal,
): Promise<QueryResult> {
  const names = fields.map(({ name }) => name);
  const oids = fields.map(({ dataTypeID }) => `${dataTypeID}`);
  const signature = JSON.stringify([names, oids]);
  let { outputs } = prepared;
  if (outputs?.signature !== signature) {
    const repeated = names.find((name, index) => names.indexOf(name) < index);
    if (repeated) throw new Error(`The query has two columns named '${repeated}'. Rename one with AS`);
    const { default: pg } = await import('pg');
    const parseArray = (pg.types.getTypeParser as (oid: number) => ArrayParser)(TEXT_ARRAY_OID);
    const types = await describeTypes(database, oids, signal);
    const columns = oids.map((oid) => outputFor(types.get(oid)!, parseArray));
    prepared.outputs = outputs = { signature, shape: new Shape(names), columns };
  }
  const { shape, columns } = outputs;
  let bytes = 0;
  const valueOf = (text: string | null, slot: number): Json => {
    bytes += 32 + (text?.length ?? 0);
    return columns[slot]!(text);
  };
  const objects = rows.map((row) => JsonObject.ofShape(shape, row.map(valueOf)));
  return { rows: JsonArray.of(objects), bytes };
}
