import assert from 'node:assert/strict';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { hosted, setTrue, writeDataFlow } from '../interop/data-flow';
import { rtId } from '../interop/names';
import { peerStarter } from '../interop/peer';
import { runCli, spawnHost, startRabbitMq, tempFolder } from '../support';
import { interleave } from './statistics';
import type { Row, Suite } from './suite';

const PIPELINE = hosted(rtId(20), [setTrue('$.handled')]);

/** Times `act`, which may return a step to do afterwards. */
const timed = (act: () => Promise<(() => Promise<unknown>) | void>) => async () => {
  const start = performance.now();
  const afterwards = await act();
  const ms = performance.now() - start;
  await afterwards?.();
  return { ms };
};

async function startToReady(rounds: number): Promise<Row> {
  const [broker, startPeer] = await Promise.all([startRabbitMq(), peerStarter()]);
  const [file, hostUrl, url] = [writeDataFlow([PIPELINE]), await broker.newVhost(), await broker.newVhost()];
  const [host, dotnet] = await interleave(rounds, [
    timed(async () => {
      const host = await spawnHost(['run', file, '--broker', hostUrl]);
      await host.ready({ intervalMs: 5 });
      return () => host.stop();
    }),
    timed(async () => {
      const peer = await startPeer({ url });
      await peer.listen(PIPELINE.rtId, ['queue', 'command']);
      return () => peer.stop();
    }),
  ]);
  return { Case: 'Start to consuming, ms', Host: host!.ms, '.NET': dotnet!.ms, Goal: 600 };
}

async function exec(rounds: number): Promise<Row> {
  const file = join(tempFolder({ 'pipeline.yaml': stringify(PIPELINE.definition) }), 'pipeline.yaml');
  const [host] = await interleave(rounds, [
    timed(async () => {
      const { stdout } = await runCli(['exec', file, '--input', '-'], { input: '{"a":1}' });
      assert.deepEqual(JSON.parse(stdout), { a: 1, handled: true });
    }),
  ]);
  return { Case: '`exec`, start to end, ms', Host: host!.ms, '.NET': null, Goal: 600 };
}

const cases = { ready: startToReady, exec };

export const startUpSuite: Suite = {
  name: 'start-up',
  title: 'Start-up',
  cases: Object.keys(cases),
  async run({ quick, wants }) {
    const rows: Row[] = [];
    for (const [name, measure] of Object.entries(cases))
      if (wants(name)) rows.push(await measure(quick ? 3 : 7));
    return rows;
  },
};
