import { chownSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Client } from 'pg';
import { Child, run } from './child';
import { tempFolder } from './folders';
import { freePort, LOOPBACK } from './ports';
import { isRoot, requireProgram } from './programs';

const PASSWORD = 'test-password';

// PostgreSQL refuses to run as root.
const NOBODY = 65534;
const account = isRoot ? { uid: NOBODY, gid: NOBODY } : {};

/** A PostgreSQL server. It keeps its port and its data over `stop`, `kill` and `start`. */
export class Postgres {
  readonly host = LOOPBACK;
  readonly user = 'postgres';
  readonly password = PASSWORD;
  readonly database = 'postgres';
  readonly url: string;
  private server!: Child;

  constructor(
    readonly port: number,
    private readonly executable: string,
    private readonly folder: string,
  ) {
    this.url = `postgres://${this.user}:${this.password}@${this.host}:${port}/${this.database}`;
  }

  get log(): string {
    return this.server.stderr;
  }

  async start(): Promise<void> {
    const args = ['-D', 'data', '-h', this.host, '-p', String(this.port), '-k', '', '--lc-messages=C'];
    const server = new Child(this.executable, args, {
      ...account,
      cwd: this.folder,
      cleanUpSignal: 'SIGQUIT',
    });
    this.server = server;
    await server.waitFor(() => server.stderr.includes('ready to accept connections'), { timeoutMs: 60_000 });
  }

  /** The rows, as arrays, of one or more statements in a session of their own. */
  async sql(text: string): Promise<any[][]> {
    const client = new Client(this.url);
    await client.connect();
    try {
      return [await client.query({ text, rowMode: 'array' })].flat().at(-1)!.rows;
    } finally {
      await client.end();
    }
  }

  /** A fast shutdown: sessions are ended with an error. */
  async stop(): Promise<void> {
    await this.server.kill('SIGINT');
  }

  /** An immediate shutdown: the next start recovers as after a crash. */
  async kill(): Promise<void> {
    await this.server.kill('SIGQUIT');
  }
}

export async function startPostgres(): Promise<Postgres> {
  const executable = realpathSync(await requireProgram('postgres'));
  const folder = tempFolder({ password: PASSWORD });
  if (isRoot) chownSync(folder, NOBODY, NOBODY);
  const postgres = new Postgres(await freePort(), executable, folder);
  const args = `-D data -U ${postgres.user} -A scram-sha-256 -E UTF8 --no-locale --no-sync --pwfile password`;
  await run(join(dirname(executable), 'initdb'), args.split(' '), { ...account, cwd: folder });
  await postgres.start();
  return postgres;
}
