import { join } from 'node:path';
import { Child, type ChildOptions, type Exit } from './child';
import { PROJECT_ROOT, tempFolder } from './folders';
import { freePort, LOOPBACK } from './ports';
import type { WaitOptions } from './wait';

export const BIN = join(PROJECT_ROOT, 'dist/bin/dataflow-host.mjs');

/** The developer's own settings must not reach the program under test. */
function environment(env: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(DATAFLOW_|OCTO_|OTEL_)/.test(name));
  return { ...Object.fromEntries(inherited), ...env };
}

/** Runs the built bin to its end, whatever its exit code. `env` adds to the environment. */
export function runCli(args: string[], options: ChildOptions = {}): Promise<Exit> {
  return new Child(process.execPath, [BIN, ...args], { input: '', ...options, env: environment(options.env) })
    .exited;
}

export class Host extends Child {
  readonly url: string;

  constructor(
    readonly port: number,
    args: string[],
    env?: NodeJS.ProcessEnv,
  ) {
    super(process.execPath, [BIN, ...args, '--port', String(port)], {
      env: environment({ DATAFLOW_STATE_DIR: tempFolder(), ...env }),
    });
    this.url = `http://${LOOPBACK}:${port}`;
  }

  fetch(path: string, init?: RequestInit): Promise<Response> {
    return fetch(this.url + path, init);
  }

  /** The HTTP status of a GET, or 0 if nothing answers. */
  async status(path: string): Promise<number> {
    try {
      const response = await this.fetch(path);
      await response.arrayBuffer();
      return response.status;
    } catch {
      return 0;
    }
  }

  async isReady(): Promise<boolean> {
    return (await this.status('/healthz/ready')) === 200;
  }

  async ready(options?: WaitOptions): Promise<void> {
    await this.waitFor(() => this.isReady(), options);
  }

  /** The lines on stderr so far that hold a text or match a pattern. */
  logLines(pattern: string | RegExp): string[] {
    return this.stderr
      .split('\n')
      .filter((line) => (typeof pattern === 'string' ? line.includes(pattern) : pattern.test(line)));
  }

  waitForLog(pattern: string | RegExp, options?: WaitOptions): Promise<string> {
    return this.waitFor(() => this.logLines(pattern)[0], options);
  }
}

/** Starts the built bin, as in `spawnHost(['run', folder])`, on a free port and with a new state folder. */
export async function spawnHost(args: string[], env?: NodeJS.ProcessEnv): Promise<Host> {
  return new Host(await freePort(), args, env);
}

/** `spawnHost`, then waits until the host is ready. */
export async function startHost(args: string[], env?: NodeJS.ProcessEnv): Promise<Host> {
  const host = await spawnHost(args, env);
  await host.ready();
  return host;
}
