import { join } from 'node:path';
import { ignore } from '@dataflow-host/common';
import type { StateStore } from '../contract/coordination';
import { escapeName } from '../contract/pipeline-key';
import { readRecord, writeRecord } from './durable-file';

export class FileStateStore implements StateStore {
  /** Keeps overlapping writes in the order of their calls. */
  private lastWrite = Promise.resolve();

  private readonly path: string;

  constructor(
    private readonly folder: string,
    name: string,
  ) {
    this.path = join(folder, `${escapeName(name)}.json`);
  }

  get place(): string {
    return `the file ${this.path}`;
  }

  sibling(name: string): StateStore {
    return new FileStateStore(this.folder, name);
  }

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
