import { setMaxListeners } from 'node:events';
import { ignore } from '@dataflow-host/common';
import type { TriggerHost } from '@dataflow-host/dataflow';
import type { Lease, StateStore } from '@dataflow-host/event-hub';
import { FileMemory } from './file-memory';

export interface Signals {
  /** The trigger is to end its work, and may finish the batches in flight. */
  readonly stopped: AbortSignal;
  /** Another replica may have the lease, so those batches are to end too. */
  readonly lost: AbortSignal;
}

/** A trigger's work while the lease is held. It deals with its own failures. */
export type FileWork = (signals: Signals, memory: () => Promise<FileMemory>) => Promise<void>;

interface Member {
  readonly work: FileWork;
  readonly folder: string;
  readonly left: AbortController;
  working?: Promise<void>;
}

/** By the address of the pipeline, and then by the type of trigger. */
const groups = new WeakMap<object, Map<string, Group>>();

/**
 * The file triggers of one type in a pipeline hold one lease and share one memory. So what a trigger has
 * read depends neither on its place among the others nor on its pattern.
 */
export function withSharedLease(host: TriggerHost, type: string, folder: string, work: FileWork): Lease {
  const byType = groups.get(host.address) ?? new Map<string, Group>();
  groups.set(host.address, byType);
  if (!byType.get(type)?.isOpen) byType.set(type, new Group(type));
  return byType.get(type)!.join(host, { work, folder, left: new AbortController() });
}

class Group {
  private readonly members = new Set<Member>();
  private lease?: Lease;
  /** Present while the lease is held. */
  private start?: (member: Member) => void;

  constructor(private readonly type: string) {}

  get isOpen(): boolean {
    return this.members.size > 0;
  }

  join(host: TriggerHost, member: Member): Lease {
    this.members.add(member);
    this.start?.(member);
    const lease = (this.lease ??= host.exclusively((held, store) => this.hold(held, store)));
    return {
      get state() {
        return lease.state;
      },
      close: async () => {
        member.left.abort();
        await member.working;
        this.members.delete(member);
        if (!this.isOpen) await lease.close();
      },
    };
  }

  private async hold(held: AbortSignal, store: StateStore): Promise<void> {
    let loading: Promise<FileMemory> | undefined;
    const memory = async (): Promise<FileMemory> => {
      const loaded = await (loading ??= this.load(store).catch((error: unknown) => {
        loading = undefined;
        throw error;
      }));
      for (const { folder } of this.members) loaded.foldersInUse.add(folder);
      return loaded;
    };
    setMaxListeners(0, held);
    const working: Promise<void>[] = [];
    this.start = (member) => {
      const stopped = AbortSignal.any([held, member.left.signal]);
      // The lease is given up only after the last member has left.
      member.working = member.work({ stopped, lost: held }, memory).catch(ignore);
      working.push(member.working);
    };
    this.members.forEach(this.start);
    if (!held.aborted) await new Promise((resolve) => held.addEventListener('abort', resolve));
    this.start = undefined;
    await Promise.all(working);
  }

  private async load(store: StateStore): Promise<FileMemory> {
    // The pipeline's other triggers start within this turn.
    await new Promise(setImmediate);
    return FileMemory.load(store, this.type, this.members.size);
  }
}
