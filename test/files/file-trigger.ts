import type { RunRequest, Source, TriggerHost } from '@dataflow-host/dataflow';
import type { StateStore } from '@dataflow-host/event-hub';
import { type Json, toPlain } from '@dataflow-host/pipeline';
import { loadPipeline, type LoadOptions } from '../engine/run-pipeline';
import { onCleanUp } from '../support';

export interface TriggerSetup extends LoadOptions {
  isOnce?: boolean;
  /** Pass the same one to start a trigger again. */
  state?: Record<string, string>;
  /** Is called before each write of state, and may throw. */
  onSave?: (name: string, text: string) => void;
  /** Stands for the pipeline: the batch is confirmed when this resolves. */
  onBatch?: (batch: any, number: number) => unknown;
}

/** Starts a file trigger that waits for nothing. */
export function startTrigger(options: object, setup?: TriggerSetup) {
  return startSource({ settleSeconds: 0, finishedAfterSeconds: 0, pollSeconds: 0.02, ...options }, setup);
}

/** Starts a trigger, given as its options, on a host that only collects what the trigger hands it. */
export async function startSource(trigger: object, setup: TriggerSetup = {}) {
  const { isOnce = false, state = {}, onBatch, onSave } = setup;
  const pipeline = await loadPipeline(JSON.stringify({ triggers: [trigger] }), setup);
  const { node, source } = pipeline.triggers[0]!;
  const requests: RunRequest[] = [];
  const confirmed: any[] = [];

  const host: Partial<TriggerHost> = {
    address: { tenantId: 'test', dataFlowRtId: 'flow', pipelineRtId: 'pipeline' },
    concurrency: 1,
    isOnce,
    async run(request) {
      const batch = toPlain(request.input as Json);
      requests.push(request);
      await onBatch?.(batch, requests.length);
      confirmed.push(batch);
      return undefined;
    },
    exclusively(work) {
      const held = new AbortController();
      const store = (name: string): StateStore => ({
        place: `the text ${name}`,
        sibling: store,
        read: async () => state[name],
        write: async (text) => {
          onSave?.(name, text);
          state[name] = text;
        },
      });
      const ended = work(held.signal, store('text')).catch(() => {});
      return { state: 'held', close: () => (held.abort(), ended) };
    },
  };
  const running = await (source as Source)(host as TriggerHost);
  const close = () => running.close().then(() => pipeline.close());
  onCleanUp(close);
  return {
    node,
    source: running,
    requests,
    confirmed,
    close,
    drained: running.drained,
    get records() {
      return confirmed.flatMap((batch) => batch.records);
    },
    get rejected() {
      return requests.flatMap((request) => request.rejected ?? []);
    },
  };
}

/** As with `--once`. */
export async function readOnce(options: object, setup: TriggerSetup = {}) {
  const trigger = await startTrigger(options, { ...setup, isOnce: true });
  await trigger.drained!.finally(trigger.close);
  return trigger;
}

/** A CSV file whose column `n` counts from 1. */
export function numberedCsv(rows: number): string {
  return 'n,note\n' + Array.from({ length: rows }, (_, i) => `${i + 1},row ${i + 1}\n`).join('');
}

export const numbersIn = (records: any[]) => records.map(({ n }) => Number(n));
export const oneTo = (count: number) => Array.from({ length: count }, (_, i) => i + 1);
