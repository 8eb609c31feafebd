import {
  type ChildProcessWithoutNullStreams,
  spawn,
  type SpawnOptionsWithoutStdio,
} from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { onCleanUp } from './clean-up';
import { type WaitOptions, waitFor } from './wait';

export interface Exit {
  /** Null if a signal ended the process. */
  code: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  stderr: string;
}

export interface ChildOptions extends SpawnOptionsWithoutStdio {
  /** Written to standard input, which is then closed. */
  input?: string;
  /** How the process is ended if it still runs at clean-up. */
  cleanUpSignal?: NodeJS.Signals;
}

const SETPRIV = '/usr/bin/setpriv';

/** A child process with its output collected. On Linux it cannot outlive the process that started it. */
export class Child {
  readonly process: ChildProcessWithoutNullStreams;
  readonly exited: Promise<Exit>;
  stdout = '';
  stderr = '';
  private readonly gone = new AbortController();

  constructor(
    private readonly command: string,
    args: string[],
    { input, cleanUpSignal = 'SIGKILL', ...options }: ChildOptions = {},
  ) {
    this.process = existsSync(SETPRIV)
      ? spawn(SETPRIV, ['--pdeathsig', cleanUpSignal, command, ...args], options)
      : spawn(command, args, options);
    this.process.stdout.setEncoding('utf8').on('data', (text) => (this.stdout += text));
    this.process.stderr.setEncoding('utf8').on('data', (text) => (this.stderr += text));
    this.process.on('error', (error) => (this.stderr += error.message));
    // A process may end without reading its input; its exit code tells what happened.
    this.process.stdin.on('error', () => {});
    if (input !== undefined) this.process.stdin.end(input);
    this.exited = new Promise((resolve) =>
      this.process.once('close', (code, signal) => {
        this.gone.abort(new Error(`it ended with ${code ?? signal}`));
        resolve({ code, signal, stdout: this.stdout, stderr: this.stderr });
      }),
    );
    onCleanUp(() => this.kill(cleanUpSignal));
  }

  get pid(): number {
    return this.process.pid!;
  }

  get running(): boolean {
    return !this.gone.signal.aborted;
  }

  /** Sends the signal and waits for the end. */
  kill(signal: NodeJS.Signals = 'SIGKILL'): Promise<Exit> {
    this.process.kill(signal);
    return this.exited;
  }

  stop(): Promise<Exit> {
    return this.kill('SIGTERM');
  }

  /** Like `waitFor`, but it fails as soon as the process ends, and the error shows the process's output. */
  async waitFor<T>(condition: Parameters<typeof waitFor<T>>[0], options?: WaitOptions): Promise<T> {
    try {
      return await waitFor(condition, { ...options, signal: this.gone.signal });
    } catch (cause) {
      throw this.failure((cause as Error).message);
    }
  }

  failure(reason: string): Error {
    const output = `${this.stdout.slice(-4000)}${this.stderr.slice(-4000)}`;
    return new Error(`${basename(this.command)}: ${reason}\n${output}`);
  }
}

/** Runs a program to its end and returns its standard output; any exit code but 0 is an error. */
export async function run(command: string, args: string[], options?: ChildOptions): Promise<string> {
  const child = new Child(command, args, { input: '', ...options });
  const { code, signal, stdout } = await child.exited;
  if (code !== 0) throw child.failure(`"${args.join(' ')}" ended with ${code ?? signal}`);
  return stdout;
}
