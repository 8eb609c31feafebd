import { createInterface } from 'node:readline';
import type { Child } from '../support';

/** Talks to a process that answers each line `{id, op, args}` with `{id, result}` or `{id, error}`. */
export class JsonLines {
  private readonly pending = new Map<number, { resolve(result: any): void; reject(error: Error): void }>();
  private lastId = 0;

  constructor(
    readonly child: Child,
    onOtherLine: (line: any) => void = () => {},
  ) {
    createInterface(child.process.stdout).on('line', (text) => {
      const line = JSON.parse(text);
      const request = this.pending.get(line.id);
      this.pending.delete(line.id);
      if (!request) onOtherLine(line);
      else if (line.error) request.reject(Object.assign(new Error(), line.error));
      else request.resolve(line.result);
    });
    void child.exited.then(() => {
      for (const { reject } of this.pending.values()) reject(child.failure('it ended before it answered'));
    });
  }

  write(line: object): void {
    this.child.process.stdin.write(JSON.stringify(line) + '\n');
  }

  request<T = void>(op: string, args: unknown = null): Promise<T> {
    if (!this.child.running) return Promise.reject(this.child.failure('it has ended'));
    const id = ++this.lastId;
    this.write({ id, op, args });
    return new Promise((resolve, reject) => this.pending.set(id, { resolve, reject }));
  }
}
