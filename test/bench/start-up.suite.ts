import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { hosted, setTrue, writeDataFlow } from '../interop/data-flow';
import { rtId } from '../interop/names';
import { peerStarter } from '../interop/peer';
import { PROJECT_ROOT, runCli, spawnHost, startRabbitMq, tempFolder } from '../support';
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

/** Copies of the orders example, each a DataFlow of five pipelines in files of their own. */
function copiesOfOrders(pipelines: number): string {
  const folder = join(PROJECT_ROOT, 'examples/orders');
  const names = readdirSync(folder).filter((name) => !name.endsWith('.test.yaml'));
  const files = Array.from({ length: pipelines / 5 }, (_, copy) => {
    const ownIds = (text: string) => text.replaceAll('67e132d6', String(copy).padStart(8, 'a'));
    return names.map((name) => [`orders-${copy}/${name}`, ownIds(readFileSync(join(folder, name), 'utf8'))]);
  });
  return tempFolder(Object.fromEntries(files.flat()));
}

async function many(rounds: number): Promise<Row[]> {
  const broker = await startRabbitMq();
  const rows: Row[] = [];
  for (const count of [5, 200]) {
    const folder = copiesOfOrders(count);
    const start = (...flags: string[]) =>
      timed(async () => {
        const host = await spawnHost(['run', folder, ...flags]);
        await host.ready({ intervalMs: 10 });
        assert.equal(host.logLines(`Hosting ${count} pipelines`).length, 1);
        return () => host.stop();
      });
    const acts = {
      '`validate`': timed(async () => assert.equal((await runCli(['validate', folder])).code, 0)),
      'Start without a broker': start(),
      'Start to consuming': start('--broker', await broker.newVhost()),
    };
    const times = await interleave(rounds, Object.values(acts));
    for (const [index, act] of Object.keys(acts).entries())
      rows.push({ Case: `${act}, ${count} pipelines, ms`, Host: times[index]!.ms, '.NET': null, Goal: null });
  }
  return rows;
}

const cases = { ready: startToReady, exec, 'many-pipelines': many };

export const startUpSuite: Suite = {
  name: 'start-up',
  title: 'Start-up',
  cases: Object.keys(cases),
  async run({ quick, wants }) {
    const rows: Row[] = [];
    for (const [name, measure] of Object.entries(cases))
      if (wants(name)) rows.push(...[await measure(quick ? 3 : 7)].flat());
    return rows;
  },
};
