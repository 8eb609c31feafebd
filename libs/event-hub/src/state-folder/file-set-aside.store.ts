import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { ignore, messageOf } from '@dataflow-host/common';
import type { ExecuteRequest, IncomingMessage, PipelineAddress } from '../contract/messages';
import { addressOfKey, pipelineKey } from '../contract/pipeline-key';
import { forOne, forSelected, selectedMessages } from '../contract/selection';
import type { SetAsideMessage, SetAsideSelection, SetAsideStore } from '../contract/set-aside';
import { moveRecord, namesIn, readRecord, writeRecord } from './durable-file';

export type StoredContent =
  | { readonly kind: 'event' | 'command'; readonly message: IncomingMessage }
  | { readonly kind: 'execute'; readonly request: ExecuteRequest }
  | { readonly kind: 'run' | 'records'; readonly value: string };

export type StoredMessage = StoredContent & {
  readonly id: string;
  readonly reason: string;
  readonly time: string;
  /** Its replay has begun, so a further run is the result of a crash and not of someone's decision. */
  readonly hasRun?: boolean;
};

const SET_ASIDE_FOLDER = 'set-aside';

/** Every pipeline that has set something aside in a state folder, whatever its DataFlow. */
export async function pipelinesInStateFolder(stateDir: string): Promise<PipelineAddress[]> {
  return (await namesIn(join(stateDir, SET_ASIDE_FOLDER))).flatMap((key) => addressOfKey(key) ?? []);
}

/**
 * One file per message. A replay moves the file to a folder that hosts watch, so the `errors`
 * commands can run in another process and need no lock.
 */
export class FileSetAsideStore implements SetAsideStore {
  readonly replayRoot: string;
  /** Spares a replay within this process the wait for the next poll. */
  onReplayed?: () => void;
  private written = 0;

  constructor(readonly stateDir: string) {
    this.replayRoot = join(stateDir, 'replay');
  }

  async add(
    pipeline: PipelineAddress,
    { kind, value, reason }: { kind: 'run' | 'records'; value: string; reason: string },
  ): Promise<void> {
    await this.store(pipelineKey(pipeline), { kind, value }, reason);
  }

  /** Gives the path of the new file. */
  async store(key: string, content: StoredContent, reason: string, id: string = randomUUID()) {
    const time = new Date().toISOString();
    const order = `${time.replace(/\D/g, '')}-${String(this.written++).padStart(9, '0')}`;
    const path = join(this.folder(key), `${order}-${id}.json`);
    await writeRecord(path, { ...content, id, reason, time, hasRun: undefined });
    return path;
  }

  list(pipeline: PipelineAddress, selection: SetAsideSelection = {}): AsyncIterable<SetAsideMessage> {
    return selectedMessages(this.entries(pipeline), selection);
  }

  async replay(pipeline: PipelineAddress, selection: SetAsideSelection = {}): Promise<number> {
    const folder = join(this.replayRoot, pipelineKey(pipeline));
    const count = await forSelected(this.entries(pipeline), selection, ({ message: { place } }) =>
      moveRecord(place, join(folder, basename(place))),
    );
    this.onReplayed?.();
    return count;
  }

  async replayMended(pipeline: PipelineAddress, id: string, input: string): Promise<boolean> {
    const isFound = await forOne(this.entries(pipeline), id, async ({ message: { place, reason } }) => {
      const stored = await readRecord<StoredMessage>(place).catch(ignore);
      const content: StoredContent =
        stored?.kind === 'event'
          ? { kind: 'event', message: { ...stored.message, value: input } }
          : { kind: 'run', value: input };
      const mended = { ...content, id: stored?.id ?? randomUUID(), reason, time: new Date().toISOString() };
      await writeRecord(join(this.replayRoot, pipelineKey(pipeline), basename(place)), mended);
      await rm(place, { force: true });
    });
    this.onReplayed?.();
    return isFound;
  }

  purge(pipeline: PipelineAddress, selection: SetAsideSelection = {}): Promise<number> {
    return forSelected(this.entries(pipeline), selection, ({ message }) =>
      rm(message.place, { force: true }),
    );
  }

  async count(key: string): Promise<{ setAside: number; replayed: number }> {
    const setAside = await namesIn(this.folder(key));
    const replayed = await namesIn(join(this.replayRoot, key));
    return { setAside: setAside.length, replayed: replayed.length };
  }

  folder(key: string): string {
    return join(this.stateDir, SET_ASIDE_FOLDER, key);
  }

  private async *entries(pipeline: PipelineAddress): AsyncIterable<{ message: SetAsideMessage }> {
    const folder = this.folder(pipelineKey(pipeline));
    for (const name of await namesIn(folder)) {
      const message = await describe(join(folder, name));
      if (message) yield { message };
    }
  }
}

async function describe(place: string): Promise<SetAsideMessage | undefined> {
  try {
    const stored = await readRecord<StoredMessage>(place);
    if (!stored) return undefined;
    const { id, kind, reason, time } = stored;
    const attempt = 'message' in stored ? stored.message.attempt : undefined;
    const attempts = attempt === 1 ? undefined : attempt;
    return { id, kind, place, reason, time, attempts, value: valueOf(stored) ?? 'null' };
  } catch (error) {
    // One damaged file must not hide the others.
    return { id: basename(place), kind: 'skipped', place, reason: messageOf(error), value: '' };
  }
}

function valueOf(content: StoredContent): string | null {
  if ('message' in content) return content.message.value;
  return 'request' in content ? content.request.input : content.value;
}
