import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { PipelineAddress } from '../contract/messages';
import type { PauseStore } from '../contract/pauses';
import { pipelineKey } from '../contract/pipeline-key';
import { namesIn, writeRecord } from './durable-file';

/** A paused pipeline has a file in the state folder. */
export class FilePauseStore implements PauseStore {
  readonly needsPolling = true;
  private readonly folder: string;

  constructor(stateDir: string) {
    this.folder = join(stateDir, 'paused');
  }

  async read(pipelines: readonly PipelineAddress[]): Promise<Set<PipelineAddress>> {
    // Many hosts never need their state folder, so one that cannot be used must not keep them from starting.
    const names = new Set(await namesIn(this.folder).catch(() => []));
    return new Set(names.size > 0 ? pipelines.filter((pipeline) => names.has(fileOf(pipeline))) : []);
  }

  write(pipeline: PipelineAddress, isPaused: boolean): Promise<void> {
    const path = join(this.folder, fileOf(pipeline));
    return isPaused ? writeRecord(path, { time: new Date().toISOString() }) : rm(path, { force: true });
  }
}

function fileOf(pipeline: PipelineAddress): string {
  return `${pipelineKey(pipeline)}.json`;
}
