import assert from 'node:assert/strict';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { callOn, hosted, sendTo, setTrue, writeDataFlow } from '../../interop/data-flow';
import { JsonLines } from '../../interop/json-lines';
import { rtId, TENANT } from '../../interop/names';
import { startPeer } from '../../interop/peer';
import { Child, startHost, tempFolder } from '../../support';
import type { Case } from './cases';

const SENDER = rtId(20);
export const RECEIVER = rtId(21);

export interface Setting extends Case {
  value: string;
  url: string;
  /** The same vhost, through the latency tap if there is one. */
  senderUrl: string;
}

/**
 * A sender and a receiver that do the same work as the others: the sender serializes the payload for each
 * message and parses each result; the receiver parses it, sets `handled`, and serializes the result of a command.
 */
export interface Contender {
  sender: Child;
  receiver: Child;
  /** Ends when all are confirmed or answered, with the number of results that had `handled`. */
  sendBatch(): Promise<number>;
  /** How many messages the receiver has run through. */
  handled(): Promise<number>;
}

export async function startHosts({
  kind,
  inFlight,
  batch,
  oneProcess,
  value,
  url,
  senderUrl,
}: Setting): Promise<Contender> {
  const send = kind === 'event' ? sendTo : callOn;
  const forEach = {
    type: 'ForEach@1',
    iterationPath: '$.body.items',
    maxDegreeOfParallelism: inFlight,
    mergePath: '$.pipelineResult.handled',
    transformations: [send(RECEIVER, { path: '$.full.body.payload' })],
  };
  // Not through the broker, as the other contenders are not told to start through it either.
  const trigger = { type: 'FromHttpRequest@1', method: 'Post', path: '/batch' };
  const receiving = hosted(RECEIVER, [setTrue('$.handled')]);
  const file = writeDataFlow([hosted(SENDER, [forEach], [trigger]), receiving]);
  const start = (broker: string, ...only: string[]) =>
    startHost(['run', file, '--broker', broker, '--only', ...only]);
  const receiver = await (oneProcess ? start(url, SENDER, RECEIVER) : start(url, RECEIVER));
  const sender = oneProcess ? receiver : await start(senderUrl, SENDER);

  const input = `{"payload":${value},"items":${JSON.stringify([...Array(batch).keys()])}}`;
  return {
    sender,
    receiver,
    async sendBatch() {
      const headers = { 'content-type': 'application/json' };
      const answer = await sender.fetch(`/${TENANT}/batch`, { method: 'POST', headers, body: input });
      assert.equal(answer.status, 200);
      return ((await answer.json()) as unknown[]).filter((handled) => handled === true).length;
    },
    async handled() {
      const metrics = (await (await receiver.fetch('/metrics')).text()).split('\n');
      const wanted = ['dataflow_runs_total{', `"${receiving.name}"`, 'outcome="succeeded"'];
      return Number(
        metrics
          .find((line) => wanted.every((part) => line.includes(part)))
          ?.split(' ')
          .at(-1),
      );
    },
  };
}

export async function startPeers({
  kind,
  inFlight,
  batch,
  oneProcess,
  value,
  url,
  senderUrl,
}: Setting): Promise<Contender> {
  const receiver = await startPeer({ url });
  await receiver.listen(RECEIVER, ['queue', 'command'], { benchmark: true });
  const sender = oneProcess ? receiver : await startPeer({ url: senderUrl });
  return {
    sender: sender.child,
    receiver: receiver.child,
    async sendBatch() {
      const plan = {
        to: RECEIVER,
        kind: kind === 'event' ? 'queue' : kind,
        value,
        inFlight,
        count: batch,
      } as const;
      const { handled, failures } = await sender.load(plan);
      assert.deepEqual(failures, []);
      return handled;
    },
    handled: () => receiver.handled(),
  };
}

export async function startBareLoops({
  kind,
  inFlight,
  batch,
  value,
  url,
  senderUrl,
}: Setting): Promise<Contender> {
  // Bundled, so that no TypeScript loader adds to its memory.
  const outfile = join(tempFolder(), 'bare-loop.cjs');
  buildSync({ entryPoints: [join(__dirname, 'bare-loop.ts')], bundle: true, platform: 'node', outfile });
  const start = (broker: string) => new JsonLines(new Child(process.execPath, [outfile, broker, RECEIVER]));
  const [receiver, sender] = [start(url), start(senderUrl)];
  await receiver.request('listen');
  return {
    sender: sender.child,
    receiver: receiver.child,
    sendBatch: () => sender.request(kind, { value, inFlight, batch }),
    handled: () => receiver.request('handled'),
  };
}
