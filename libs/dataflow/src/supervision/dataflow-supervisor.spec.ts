import 'reflect-metadata';
import { setTimeout as sleep } from 'node:timers/promises';
import { HandBackError } from '@dataflow-host/common';
import { EventHub } from '@dataflow-host/event-hub';
import { JsonObject, NodeOptions, Option, outlastOutage, PipelineNode, types } from '@dataflow-host/pipeline';
import { Logger } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { tempFolder, waitFor } from '../../../../test/support';
import { DataflowLoader } from '../definition/dataflow-loader';
import { HOST_SETTINGS } from '../host-settings';
import { HostingModule } from '../hosting.module';
import { DataflowHost } from './dataflow-host';

let notes: string[];
let hosts;
let isDown: boolean;
let endHang: () => void;

class NoteOptions extends NodeOptions {
  @Option(types.text, 'What to note.')
  text = '';
}

@PipelineNode({ type: 'Note@1', summary: 'Notes that it ran.', options: NoteOptions })
class NoteNode {
  compile =
    ({ text }) =>
    () =>
      void notes.push(text);
}

@PipelineNode({ type: 'Hang@1', summary: 'Ignores its signal.', options: NodeOptions })
class HangNode {
  compile = () => () => new Promise<void>((resolve) => (endHang = resolve));
}

@PipelineNode({ type: 'Sink@1', summary: 'Waits out an outage.', options: NodeOptions })
class SinkNode {
  compile =
    (_, { node }) =>
    ({ run }) =>
      outlastOutage(
        run,
        node,
        async () => void (isDown ? await Promise.reject(new Error('down')) : notes.push('written')),
        () => true,
      );
}

@PipelineNode({
  type: 'FromTest@1',
  kind: 'trigger',
  summary: 'Lets the test start runs.',
  options: NoteOptions,
})
class FromTestNode {
  compile =
    ({ text }) =>
    (host) => {
      if (text === 'busy') throw new Error('the port is taken');
      hosts.push(host);
      return { state: 'running', close: async () => {} };
    };
}

const FLOW = { tenantId: 't', rtId: 'f'.repeat(24) };
const request = { input: JsonObject.empty, onFailure: 'error-route' };
const note = (text) => `{ type: Note@1, text: ${text} }`;
let app;

async function start(settings = {}) {
  [notes, hosts, isDown] = [[], [], false];
  const imports = [HostingModule.forRoot({ stateDir: tempFolder(), ...settings })];
  const providers = [NoteNode, HangNode, SinkNode, FromTestNode];
  app = await NestFactory.createApplicationContext(
    { module: class App {}, imports, providers },
    { logger: false },
  );
  const host: DataflowHost = app.get(DataflowHost);
  /** Each pipeline is its nodes, and the text of its trigger. It takes one line, from the fourth on. */
  const deploy = (...pipelines: string[][]) => {
    const lines = pipelines.map(
      ([nodes, trigger = 'free'], position) =>
        `  - { name: P${position}, rtId: ${`${position}`.padStart(24, 'a')}, concurrency: 1, definition: { triggers: [{ type: FromTest@1, text: ${trigger} }], transformations: [${nodes}] } }`,
    );
    const text = [`tenantId: t`, `rtId: ${FLOW.rtId}`, 'pipelines:', ...lines].join('\n');
    const loaded = app
      .get(DataflowLoader)
      .load([], { ...app.get(HOST_SETTINGS), texts: [{ file: 'flow.yaml', text }] });
    return host.deploy(loaded.dataflows[0]);
  };
  return {
    host,
    deploy,
    states: () => host.snapshot().flatMap(({ pipelines }) => pipelines.map(({ state }) => state)),
  };
}

afterEach(async () => {
  await app.close();
  jest.restoreAllMocks();
});

it('gives a result for each pipeline, and one that is broken holds up no other', async () => {
  const { host, deploy, states } = await start();
  await deploy([note('a')], [note('b')], [note('c')], [note('d')]);
  const results = await deploy(
    [note('a')],
    [note('B')],
    ['{ type: Nope@1 }'],
    [note('D'), 'busy'],
    ['', 'busy'],
    [''],
  );
  expect(results.map(({ outcome, errors }) => [outcome, errors[0]?.place.line])).toEqual([
    ['unchanged', undefined],
    ['updated', undefined],
    ['kept-previous', 6],
    ['kept-previous', 7],
    ['failed', 8],
    ['started', undefined],
  ]);
  expect(states()).toEqual(['running', 'running', 'running', 'running', 'failed', 'running']);
  const newest = new Map(hosts.map((trigger) => [trigger.address.pipelineRtId, trigger]));
  for (const trigger of newest.values()) await (trigger as any).run(request);
  expect(notes).toEqual(['a', 'B', 'c', 'd']);

  expect((await host.remove(FLOW)).map(({ outcome }) => outcome)).toEqual(Array(6).fill('removed'));
  expect([host.snapshot(), host.dataflows]).toEqual([[], []]);
});

it('is stopping until its deadline, and then leaves a node that ignores the interruption behind', async () => {
  const { host, deploy, states } = await start({ shutdownTimeoutSeconds: 0.5 });
  await deploy([`{ type: Hang@1 }, ${note('late')}`]);
  const outcome = hosts[0].run(request).catch((error) => error);
  await host.remove(FLOW);
  expect(states()).toEqual(['stopping']);
  expect(await outcome).toBeInstanceOf(HandBackError);
  await waitFor(() => states().length === 0);
  endHang();
  await sleep(0);
  expect(notes).toEqual([]);
});

it('does not count an outage against the run timeout, so that earlier nodes do not repeat', async () => {
  const { deploy } = await start({ runTimeoutSeconds: 0.2 });
  await deploy([`${note('first')}, { type: Sink@1 }`]);
  isDown = true;
  const run = hosts[0].run(request);
  await sleep(500);
  isDown = false;
  await run;
  expect(notes).toEqual(['first', 'written']);
});

it('answers a caller at the run timeout, even during an outage', async () => {
  const { deploy } = await start({ runTimeoutSeconds: 0.2 });
  await deploy(['{ type: Sink@1 }']);
  isDown = true;
  await expect(hosts[0].run({ ...request, onFailure: 'caller' })).rejects.toThrow(/still waiting .*: down/);
});

it('ends the runs of a lease that is lost', async () => {
  const { deploy } = await start();
  await deploy(['{ type: Sink@1 }']);
  const held = new AbortController();
  jest
    .spyOn(app.get(EventHub).coordination, 'lease')
    .mockImplementation((_, __, work: any) => work(held.signal));
  isDown = true;
  const work = hosts[0].exclusively(() =>
    Promise.allSettled([hosts[0].run(request), hosts[0].run(request)]).then((outcomes) => {
      expect(outcomes).toEqual(Array(2).fill({ status: 'rejected', reason: expect.any(HandBackError) }));
    }),
  );
  held.abort();
  isDown = false;
  await work;
  expect(notes).toEqual([]);
});

it('says at a shutdown that what a timer had fetched is not kept', async () => {
  const { deploy, states } = await start({ shutdownTimeoutSeconds: 0.2 });
  await deploy(['{ type: Sink@1 }']);
  isDown = true;
  const outcome = hosts[0].run({ ...request, hasNoSource: true }).catch((error) => error);
  await waitFor(() => states()[0] === 'outage');
  const warn = jest.spyOn(Logger.prototype, 'warn');
  await app.close();
  expect(await outcome).toBeInstanceOf(HandBackError);
  expect(warn.mock.calls).toEqual([[expect.stringMatching(/: 1 that a timer started .* not kept$/)]]);
});

it('frees the slot of a run whose onStart throws, and tells listeners of each run', async () => {
  const { host, deploy } = await start();
  await deploy([note('ran')]);
  const ends = [];
  host.observeRuns(() => (failure) => ends.push(failure));
  const boom = new Error('boom');
  const onStart = () => {
    throw boom;
  };
  await expect(hosts[0].run({ ...request, onFailure: 'caller', onStart })).rejects.toBe(boom);
  await hosts[0].run(request);
  expect([notes, ends]).toEqual([['ran'], [boom, undefined]]);
});
