import type { Connection, DatabaseError, FieldDef, Submittable } from 'pg';

export interface Statement {
  readonly sql: string;
  /** As PostgreSQL reads them from text. */
  readonly parameters?: readonly (string | null)[];
  /** The rows of a `COPY … FROM STDIN`. Each piece is copied and sent before the next is asked for. */
  readonly copyData?: Iterable<Buffer>;
  /** The server stops after this many rows. */
  readonly mostRows?: number;
  /** It is not run, and its result has the types of its parameters. Only for the last statement. */
  readonly isOnlyDescribed?: boolean;
}

export interface StatementResult {
  fields: readonly FieldDef[];
  parameterTypes?: readonly number[];
  /** Each value as the server's text. */
  readonly rows: (string | null)[][];
}

/** The server refused a statement, and rolled its transaction back. */
export type StatementError = DatabaseError & {
  /** Absent if the commit failed. */
  statement?: Statement;
};

export function isStatementError(error: unknown): error is StatementError {
  return (error as Partial<DatabaseError> | undefined)?.severity !== undefined;
}

/** What the types of `pg` leave out, or have wrong. */
interface Protocol {
  readonly stream: Connection['stream'];
  parse(message: { text: string }): void;
  bind(message: { values: readonly (string | null)[] }): void;
  describe(message: { type: 'P' | 'S' }): void;
  execute(message: { rows?: number }): void;
  sendCopyFromChunk(chunk: Buffer): void;
  endCopyFrom(): void;
  sync(): void;
}

/**
 * Statements that commit together and cost one round trip: the server treats all that comes before a Sync
 * message as one transaction. Nothing stays behind in the session, so it works through a pooler too.
 * The `handle…` methods are called by `pg`.
 */
export class Transaction implements Submittable {
  private readonly results: StatementResult[] = [];
  private current: StatementResult = { fields: [], rows: [] };

  constructor(
    private readonly statements: readonly Statement[],
    private readonly resolve: (results: StatementResult[]) => void,
    private readonly reject: (error: Error) => void,
  ) {}

  /** `pg` hands an error that is returned to `handleError`. One that is thrown could end the process. */
  submit(connection: Connection): unknown {
    try {
      return this.send(connection);
    } catch (error) {
      return error;
    }
  }

  handleRowDescription({ fields }: { fields: FieldDef[] }): void {
    this.current.fields = fields;
  }

  handleDataRow({ fields }: { fields: (string | null)[] }): void {
    this.current.rows.push(fields);
  }

  handleCommandComplete(): void {
    this.results.push(this.current);
    this.current = { fields: [], rows: [] };
  }

  handlePortalSuspended(): void {
    this.handleCommandComplete();
  }

  handleEmptyQuery(): void {
    this.handleCommandComplete();
  }

  /** The data is on its way already. */
  handleCopyInResponse(): void {}

  handleCopyData(): void {}

  handleError(error: Error, connection?: Connection): void {
    connection?.off('parameterDescription', this.onParameters);
    this.reject(Object.assign(error, { statement: this.statements[this.results.length] }));
  }

  handleReadyForQuery(): void {
    this.resolve(this.results);
  }

  private send(connection: Connection): void {
    const protocol = connection as unknown as Protocol;
    protocol.stream.cork();
    for (const { sql, parameters = [], copyData, mostRows, isOnlyDescribed } of this.statements) {
      protocol.parse({ text: sql });
      if (isOnlyDescribed) {
        connection.once('parameterDescription', this.onParameters);
        protocol.describe({ type: 'S' });
        continue;
      }
      protocol.bind({ values: parameters });
      protocol.describe({ type: 'P' });
      protocol.execute({ rows: mostRows });
      if (!copyData) continue;
      for (const piece of copyData) {
        protocol.sendCopyFromChunk(piece);
        protocol.stream.uncork();
        protocol.stream.cork();
      }
      protocol.endCopyFrom();
    }
    protocol.sync();
    protocol.stream.uncork();
  }

  /** `pg` passes this message to no query. */
  private readonly onParameters = ({ dataTypeIDs }: { dataTypeIDs: number[] }): void => {
    this.results.push({ fields: [], rows: [], parameterTypes: dataTypeIDs });
  };
}
