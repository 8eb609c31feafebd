import { randomBytes } from 'node:crypto';
import { Logger } from '@nestjs/common';
import { tempFolder, waitFor } from '../../../test/support';
import {
  createEventHub,
  type EventHub,
  type HubOptions,
  type PipelineMessage,
  type Subscription,
} from '../src';

export const TENANT = 'meshTest';
export const FLOW = '67e132d6477e78e980bbb500';
export const SENDER = '67e132d6477e78e980bbb511';
export const AUTO = { style: 'auto' } as const;
export const MANY = { concurrency: 8 };
export const ONE = { concurrency: 1 };

export const newPipeline = () => ({
  tenantId: TENANT,
  dataFlowRtId: FLOW,
  pipelineRtId: randomBytes(12).toString('hex'),
});

export function message(value: unknown, more: Partial<PipelineMessage> = {}): PipelineMessage {
  return {
    value: JSON.stringify(value),
    senderRtId: SENDER,
    transactionStarted: '2027-01-02T01:59:38.5469307Z',
    externalReceived: null,
    hops: 1,
    ...more,
  };
}

export const range = (count: number) => Array.from({ length: count }, (_, index) => index);
export const sorted = (numbers: number[]) => [...numbers].sort((a, b) => a - b);
export const echo = async ({ value }: PipelineMessage) => ({ success: true as const, result: value });

export async function consuming<S extends Subscription>(subscription: S): Promise<S> {
  await waitFor(() => subscription.state === 'consuming');
  return subscription;
}

/** Subscribes to a pipeline's events, and gives the list that their values go to. */
export async function collect(hub: EventHub, pipeline: ReturnType<typeof newPipeline>, options = MANY) {
  const values: any[] = [];
  await consuming(
    hub.transport.onEvent(pipeline, async ({ value }) => void values.push(JSON.parse(value!)), options),
  );
  return values;
}

export function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, opened };
}

/** Opens hubs that are closed after each test, and collects what they log. */
export function useHubs() {
  const hubs: EventHub[] = [];
  const log: string[] = [];
  beforeEach(() => {
    log.length = 0;
    const write = (line: unknown) => void log.push(String(line));
    Logger.overrideLogger({ log: write, warn: write, error: write });
  });
  afterEach(() => Promise.all(hubs.splice(0).map((hub) => hub.close())));

  async function open(options: Partial<HubOptions> = {}): Promise<EventHub> {
    const hub = await createEventHub({ stateDir: tempFolder(), maxMessageBytes: 16 * 2 ** 20, ...options });
    hubs.push(hub);
    return hub;
  }
  const connect = (...urls: string[]) => open({ broker: { urls, instancePrefix: 'default' } });
  return { open, connect, log };
}
