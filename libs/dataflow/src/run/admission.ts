import { RunOrder } from '@dataflow-host/pipeline';
import type { RunRequest } from '../trigger';
import { Slots } from './slots';

/** How many runs of a pipeline go on at once, and in which order. It outlives a reload. */
export class Admission {
  private readonly events: Slots;
  /** Commands have their own, so that they never wait behind the events that sent them. */
  private readonly commands: Slots;
  private readonly batches = new RunOrder(true);
  private readonly messages = new RunOrder(false);

  constructor(
    private readonly pipelineRtId: string,
    readonly concurrency: number,
  ) {
    this.events = new Slots(concurrency);
    this.commands = new Slots(concurrency);
  }

  slotsFor({ command, message }: RunRequest): Slots | undefined {
    if (command) return this.commands;
    // An event keeps its slot while it waits for a reply, so what that reply waits for must not need one.
    return message?.awaitedBy?.includes(this.pipelineRtId) ? undefined : this.events;
  }

  orderFor({ onFailure, recordCount }: RunRequest, slots: Slots | undefined): RunOrder | undefined {
    if (slots !== this.events || onFailure === 'caller') return undefined;
    return recordCount === undefined ? this.messages : this.batches;
  }
}
