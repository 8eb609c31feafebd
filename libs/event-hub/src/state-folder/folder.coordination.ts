import { join } from 'node:path';
import type { Coordination, Lease, StateStore } from '../contract/coordination';
import type { PipelineAddress } from '../contract/messages';
import { pipelineKey } from '../contract/pipeline-key';
import { Leases } from '../leases/leases';
import { FileStateStore } from './file-state.store';
import { folderLock } from './folder-lock';

/** Coordinates the processes that share a state folder. */
export class FolderCoordination implements Coordination {
  private readonly leases = new Leases();

  constructor(private readonly stateDir: string) {}

  lease(pipeline: PipelineAddress, name: string, work: (held: AbortSignal) => Promise<void>): Lease {
    const key = `${pipelineKey(pipeline)}/${name}`;
    return this.leases.compete(key, work, folderLock(this.stateDir, key));
  }

  state(pipeline: PipelineAddress, name: string): StateStore {
    return new FileStateStore(join(this.stateDir, 'state', pipelineKey(pipeline)), name);
  }

  close(): Promise<void> {
    this.leases.abortAll();
    return Promise.resolve();
  }
}
