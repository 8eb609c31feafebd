import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { edgeSite, outboxOf } from '../faults/edge-site';
import { freePort, newVhost, runCli, startHost, tempFolder } from '../support';
import { onEvent, onPoll, said, say, send, writeDataflow } from './dataflow-files';

it('takes MQTT readings without the broker, holds them back at its limit, and loses none to a kill', async () => {
  const site = await edgeSite(await newVhost());
  let edge = await site.startEdge('--outbox-megabytes', '1');
  await site.publish(15_000);
  await edge.waitFor(async () => (await outboxOf(edge)).status === 'down');
  const outbox = await outboxOf(edge);
  expect(outbox.reason).toContain('the outbox is full at 1 MB');
  expect(await (await edge.fetch('/metrics')).text()).toMatch(/^dataflow_outbox_messages [1-9]/m);
  expect(await edge.isReady()).toBe(true);

  const second = await runCli([...site.edgeArgs, '--port', `${await freePort()}`], { env: site.env });
  expect(second).toMatchObject({ code: 1, stderr: expect.stringContaining('Another host uses the outbox') });

  await edge.kill();
  edge = await site.startEdge('--outbox-megabytes', '1');
  expect((await outboxOf(edge)).messages).toBeGreaterThanOrEqual(outbox.messages);
  expect(await site.deliver()).toMatchObject({ arrived: 15_000, outOfOrder: 0 });
});

it('keeps a second host out of its outbox, also after garbage has been collected', async () => {
  const file = writeDataflow({ B: [onEvent, say('{$.n}')] });
  const broker = `amqp://127.0.0.1:${await freePort()}`;
  const args = ['run', file, '--outbox', '--state-dir', tempFolder(), '--broker', broker];
  const collecting = tempFolder({
    'collect.cjs': "setInterval(() => (gc(), console.error('collected')), 100).unref()",
  });
  const first = await startHost(args, {
    NODE_OPTIONS: `--expose-gc --require ${join(collecting, 'collect.cjs')}`,
  });
  const collections = () => first.stderr.split('collected').length;
  const before = collections();
  await first.waitFor(() => collections() > before + 2);
  expect(await runCli([...args, '--once'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Another host uses the outbox'),
  });
});

it('ends --once without the broker, and sends what it kept at the next start', async () => {
  const [broker, stateDir] = [await newVhost(), tempFolder()];
  const file = writeDataflow({ A: [onPoll({ n: 1 }), send('B')], B: [onEvent, say('{$.n}')] });
  const once = (url: string, ...flags: string[]) =>
    runCli(['run', file, '--once', '--only', 'A', '--state-dir', stateDir, '--broker', url, ...flags]);

  const offline = await once(`amqp://127.0.0.1:${await freePort()}`, '--outbox');
  expect(offline).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('1 message(s) stay in the outbox'),
  });

  const central = await startHost(['run', file, '--only', 'B', '--broker', broker]);
  expect((await once(broker)).stderr).toContain('They are sent only with --outbox');
  expect((await once(broker, '--outbox')).code).toBe(0);
  await central.waitFor(() => said(central.stderr).length === 3);
  expect(existsSync(join(stateDir, 'outbox/messages.v1.mdb'))).toBe(false);
});
