import { ignore } from '@dataflow-host/common';
import type { StateStore } from '../contract/coordination';
import { readRecord, writeRecord } from './durable-file';

export class FileStateStore implements StateStore {
  /** Keeps overlapping writes in the order of their calls. */
  private lastWrite = Promise.resolve();

  constructor(private readonly path: string) {}

  async read(): Promise<string | undefined> {
    await this.lastWrite;
    return (await readRecord<{ text: string }>(this.path))?.text;
  }

  write(text: string): Promise<void> {
    const write = this.lastWrite.then(() => writeRecord(this.path, { text }));
    this.lastWrite = write.catch(ignore);
    return write;
  }
}
