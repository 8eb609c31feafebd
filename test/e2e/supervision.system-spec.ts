import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  eventually,
  newVhost,
  runCli,
  sharedBroker,
  spawnHost,
  startHost,
  startProxy,
  tempFolder,
} from '../support';
import { onEvent, onPoll, said, say, send, writeDataflow } from './dataflow-files';
import { blockedFolder, control, linesIn, onFiles, onRequest, stateOf, toFile } from './outages';

describe.each(['in-process', 'RabbitMQ'])('on the %s hub', (hub) => {
  let env;
  beforeEach(async () => {
    env = { DATAFLOW_BROKER_URL: hub === 'RabbitMQ' ? await newVhost() : '' };
  });

  it('a reload that mends a sink takes effect at once, in order, and disturbs no other pipeline', async () => {
    const items = Array.from({ length: 20 }, (_, n) => ({ n }));
    const pipelines = {
      S: [
        onPoll({ items }),
        say('polled'),
        { type: 'ForEach@1', iterationPath: '$.items', transformations: [send('A', { path: '$.key' })] },
      ],
      A: { concurrency: 1, nodes: [onEvent, toFile('$')] },
      W: [onRequest],
    };
    const file = writeDataflow(pipelines, undefined, { out: { directory: blockedFolder() } });
    const host = await startHost(['run', file], env);
    await host.waitFor(async () => (await stateOf(host, 'A')) === 'outage');

    const out = tempFolder();
    writeDataflow(pipelines, file, { out: { directory: out } });
    host.process.kill('SIGHUP');
    const statuses = new Set();
    await host.waitFor(async () => statuses.add(await host.status('/test/in')) && linesIn(out).length === 20);
    expect(linesIn(out)).toEqual(items);
    expect([...statuses]).toEqual([200]);
    expect(host.logLines('Reloaded')).toEqual([expect.stringContaining('"A"')]);
    await host.waitFor(async () => (await stateOf(host, 'A')) === 'running');
    expect(said((await host.stop()).stderr)).toEqual(['polled']);
  });

  it('pauses and resumes a sender and its receiver in any order', async () => {
    const [inbox, out] = [tempFolder(), tempFolder()];
    const file = writeDataflow(
      { A: [onFiles(inbox), say('read'), send('B')], B: [onEvent, toFile()] },
      undefined,
      {
        out: { directory: out },
      },
    );
    const host = await startHost(['run', file], env);
    expect(await control(host, 'pause', 'B')).toBe('paused');
    writeFileSync(join(inbox, 'a.jsonl'), '{"n":1}\n');
    await host.waitForLog('«read»');
    expect(await control(host, 'pause', 'A')).toBe('paused');
    await control(host, 'resume', 'A');
    await control(host, 'resume', 'B');
    await host.waitFor(() => linesIn(out).length > 0);
    expect((await host.stop()).code).toBe(0);
  });

  it('pauses, and stops, without waiting for an outage, and keeps the data at its source', async () => {
    const inbox = tempFolder({ 'a.jsonl': '{"n":1}\n' });
    const pipelines = { A: [onFiles(inbox), send('B')], B: [onEvent, toFile()] };
    const file = writeDataflow(pipelines, undefined, { out: { directory: blockedFolder() } });
    env.DATAFLOW_STATE_DIR = tempFolder();
    const host = await startHost(['run', file, '--shutdown-timeout', '600'], env);
    await host.waitFor(async () => (await stateOf(host, 'B')) === 'outage');
    expect(await control(host, 'pause', 'B')).toBe('paused');
    await control(host, 'resume', 'B');
    await host.waitFor(async () => (await stateOf(host, 'B')) === 'outage');
    expect((await host.stop()).code).toBe(0);

    const out = tempFolder();
    writeDataflow(pipelines, file, { out: { directory: out } });
    await runCli(['run', file, '--once'], { env });
    expect(linesIn(out)).toEqual([{ n: 1 }]);
  });
});

it('answers a caller at --run-timeout while the broker is away, and does not send its event later', async () => {
  const url = await newVhost();
  const proxy = await startProxy(url);
  const file = writeDataflow({ W: [onRequest, send('A')], A: [onEvent, say('{$.query.n}')] });
  const host = await startHost(['run', file, '--run-timeout', '1'], {
    DATAFLOW_BROKER_URL: proxy.through(url),
  });
  await proxy.close();
  await host.waitFor(async () => !(await host.isReady()));
  const response = await host.fetch('/test/in?n=late');
  expect([response.status, await response.text()]).toEqual([503, expect.stringContaining('--run-timeout')]);
  await proxy.open();
  await host.ready();
  await host.waitFor(async () => (await host.status('/test/in?n=timely')) === 200);
  await host.waitForLog('«timely»');
  expect(said((await host.stop()).stderr)).not.toContain('late');
});

it('warns of the events that a removed pipeline leaves in its queue', async () => {
  const pipelines = { W: [onRequest, send('A')], A: [onEvent] };
  const file = writeDataflow(pipelines);
  const host = await startHost(['run', file], { DATAFLOW_BROKER_URL: await newVhost() });
  await control(host, 'pause', 'A');
  await host.waitFor(
    async () => (await (await host.fetch('/api/pipelines/A')).json()).broker?.consumers === 0,
  );
  for (let i = 0; i < 3; i++) await host.status('/test/in');
  writeDataflow({ W: [onRequest] }, file);
  host.process.kill('SIGHUP');
  expect(await host.waitForLog('Removed')).toContain('3 of its events still wait');
  await host.stop();
});

it('--watch follows a new subfolder, a replaced folder, a switched link and a ${file:…}', async () => {
  const root = tempFolder({ secret: 'first\n' });
  const version = (folder: string, text: string, configurations?) => {
    mkdirSync(join(root, folder), { recursive: true });
    const show = { type: 'GetPipelineConfigByWellKnownName@1', wellKnownName: 'c', targetPath: '$.c' };
    const nodes = [
      onRequest,
      configurations ? show : { type: 'SetPrimitiveValue@1', targetPath: '$.c', value: text },
    ];
    writeDataflow({ W: nodes }, join(root, folder, 'dataflow.yaml'), configurations);
  };
  version('v1', 'one');
  symlinkSync('v1', join(root, 'current'));
  const host = await startHost(['run', join(root, 'current'), '--watch']);
  const answers = (c) =>
    eventually(async () => expect((await (await host.fetch('/test/in')).json()).c).toBe(c));

  rmSync(join(root, 'v1/dataflow.yaml'));
  version('v1/new', 'two');
  await answers('two');
  renameSync(join(root, 'v1'), join(root, 'old'));
  version('v1', 'three');
  await answers('three');
  version('v2', '', { c: `\${file:${join(root, 'secret')}}` });
  symlinkSync('v2', join(root, 'next'));
  renameSync(join(root, 'next'), join(root, 'current'));
  await answers('first');
  writeFileSync(join(root, 'secret'), 'second\r\n');
  await answers('second');
  await host.stop();
});

it('takes up a new token on a reload, and a new broker password when it connects again', async () => {
  const url = new URL(await newVhost({ restrictedUser: true }));
  const folder = tempFolder({ token: 'old-token', password: url.password });
  const proxy = await startProxy(url.href);
  const host = await startHost(['run', writeDataflow({ S: [onPoll()] })], {
    DATAFLOW_BROKER_URL: proxy.through(url.href),
    DATAFLOW_BROKER_PASSWORD_FILE: join(folder, 'password'),
    DATAFLOW_TOKEN_FILE: join(folder, 'token'),
  });
  const statusWith = async (token) =>
    (await host.fetch('/api/overview', { headers: { authorization: `Bearer ${token}` } })).status;
  writeFileSync(join(folder, 'token'), 'new-token\n');
  host.process.kill('SIGHUP');
  await host.waitFor(async () => (await statusWith('new-token')) === 200);
  expect(await statusWith('old-token')).toBe(401);

  await sharedBroker().management.request('PUT', `users/${url.username}`, { password: 'rotated', tags: '' });
  proxy.cut();
  await host.waitForLog('ACCESS-REFUSED');
  writeFileSync(join(folder, 'password'), 'rotated');
  await host.ready();
  await host.stop();
});

it('survives a SIGHUP while it starts', async () => {
  const host = await spawnHost(['run', writeDataflow({ W: [onRequest] })]);
  await host.waitForLog('Serving');
  host.process.kill('SIGHUP');
  await host.ready();
  expect((await host.stop()).code).toBe(0);
});
