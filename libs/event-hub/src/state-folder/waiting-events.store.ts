import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ignore } from '@dataflow-host/common';
import type { IncomingMessage } from '../contract/messages';
import { namesIn, readRecord, writeRecord } from './durable-file';

export interface WaitingEvent {
  readonly key: string | undefined;
  readonly position: number;
  readonly dueAt: number;
  readonly redeliveries: number;
  readonly message: IncomingMessage;
}

/** The events of one pipeline that wait for their redelivery or behind one, one file each. */
export class WaitingEventsStore {
  readonly folder: string;
  private lastWrite = Promise.resolve();

  constructor(stateDir: string, pipelineKey: string) {
    this.folder = join(stateDir, 'waiting', pipelineKey);
  }

  async paths(): Promise<string[]> {
    return (await namesIn(this.folder)).map((name) => join(this.folder, name));
  }

  pathOf(position: number): string {
    return join(this.folder, `${position}.json`);
  }

  read(path: string): Promise<WaitingEvent | undefined> {
    return readRecord<WaitingEvent>(path);
  }

  write(event: WaitingEvent): Promise<void> {
    return writeRecord(this.pathOf(event.position), event);
  }

  remove(position: number): Promise<void> {
    return rm(this.pathOf(position), { force: true });
  }

  /** Lets changes happen in the order of their calls, so that a crash never keeps a later event without an earlier one. */
  inTurn(change: () => Promise<void>): Promise<void> {
    const done = this.lastWrite.then(change);
    this.lastWrite = done.catch(ignore);
    return done;
  }
}
