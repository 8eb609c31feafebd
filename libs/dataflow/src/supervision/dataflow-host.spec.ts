import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { EventHub } from '@dataflow-host/event-hub';
import 'reflect-metadata';
import { NodesModule } from '@dataflow-host/nodes';
import { NodeOptions, PipelineNode } from '@dataflow-host/pipeline';
import { NestFactory } from '@nestjs/core';
import { onEvent, onPoll, set, writeDataflow } from '../../../../test/e2e/dataflow-files';
import { tempFolder, waitFor, toArray } from '../../../../test/support';
import { HostingModule } from '../hosting.module';
import { FileDeployer } from '../sources/file-deployer';
import { DataflowHost } from './dataflow-host';

let release: (() => void) | undefined;

@PipelineNode({ type: 'Hold@1', summary: 'Waits for the test.', options: NodeOptions })
class HoldNode {
  compile() {
    return () => new Promise<void>((resolve) => (release = resolve));
  }
}

const uses: string[] = [];

@PipelineNode({ type: 'Connect@1', summary: 'Holds something that ends for good.', options: NodeOptions })
class ConnectNode {
  compile(_, scope) {
    let state = 'open';
    scope.onClose(() => void (state = 'closed'));
    return () => void uses.push(state);
  }
}

@PipelineNode({ type: 'FromBusyPort@1', kind: 'trigger', summary: 'Cannot start.', options: NodeOptions })
class FromBusyPortNode {
  compile() {
    return async () => {
      await nextTurn();
      throw new Error('the port is taken');
    };
  }
}

let destroySource: () => Promise<void>;

@PipelineNode({ type: 'Destroy@1', summary: 'Does as SftpDelete@1 does.', options: NodeOptions })
class DestroyNode {
  compile() {
    return ({ run }) => run.confirmSends().then(destroySource);
  }
}

async function start(file: string, settings = {}) {
  const imports = [
    NodesModule,
    HostingModule.forRoot({ paths: [file], stateDir: tempFolder(), ...settings }),
  ];
  const root = {
    module: class App {},
    imports,
    providers: [HoldNode, ConnectNode, FromBusyPortNode, DestroyNode],
  };
  const app = await NestFactory.createApplicationContext(root, { logger: false, abortOnError: false });
  return { app, host: app.get(DataflowHost) };
}

it('goes back to working nodes when a reload fails halfway', async () => {
  const file = writeDataflow({ A: [onEvent, { type: 'Connect@1' }] });
  const { app, host } = await start(file);
  try {
    writeDataflow({ A: [onEvent, set('$.a', 'b')], B: [{ type: 'FromBusyPort@1' }] }, file);
    await app.get(FileDeployer).reload();
    expect(host.pipelines.map(({ definition }) => definition.name)).toEqual(['A']);
    const message = { value: '{}', senderRtId: '', transactionStarted: '', externalReceived: null, hops: 0 };
    await app.get(EventHub).transport.sendCommand(host.pipelines[0].definition.address, message, 10_000);
    expect(uses).toEqual(['open']);
  } finally {
    await app.close();
  }
});

it('counts a run as unfinished after a reload has replaced its nodes', async () => {
  const file = writeDataflow({ A: [onPoll(), { type: 'Hold@1' }] });
  const { app, host } = await start(file);
  try {
    await waitFor(() => release !== undefined);
    writeDataflow({ A: [onPoll(), set('$.a', 'b')] }, file);
    await app.get(FileDeployer).reload();
    expect(host.pipelines[0].compiled.nodes[0].type).toBe('SetPrimitiveValue@1');
    expect(host.pipelines[0].unfinishedRuns).toBe(1);
  } finally {
    release?.();
    await app.close();
  }
  expect(host.pipelines[0].unfinishedRuns).toBe(0);
});

describe('the error records of a polling run', () => {
  const poll = (...records) => [
    onPoll({ records }),
    { type: 'Validate@1', path: '$.records', required: ['id'] },
  ];

  it('wait for a state folder that cannot be written', async () => {
    const blocker = join(tempFolder({ blocker: '' }), 'blocker');
    const { app, host } = await start(writeDataflow({ A: poll({ n: 'kept' }) }), {
      stateDir: join(blocker, 'state'),
    });
    try {
      const [pipeline] = host.pipelines;
      await waitFor(() => pipeline.status.state === 'outage');
      expect(pipeline.status.reason).toMatch(/cannot be stored: ENOTDIR/);
      rmSync(blocker);
      await waitFor(() => pipeline.counters.runs.succeeded === 1);
      expect(pipeline.status.state).toBe('running');
      expect(await toArray(app.get(EventHub).setAside.list(pipeline.definition.address))).toMatchObject([
        { kind: 'records', value: expect.stringContaining('"n":"kept"') },
      ]);
    } finally {
      await app.close();
    }
  });

  it.each([
    ['succeeds', () => {}, ['records', 'records']],
    ['fails', () => Promise.reject(new Error('boom')), ['records', 'run']],
  ])('are stored once, before a node destroys their source, in a run that %s', async (_, end, kinds) => {
    const again = { ...poll()[1], required: ['name'] };
    const nodes = [...poll({ n: 1 }, { id: 1 }), { type: 'Destroy@1' }, again];
    const started = start(writeDataflow({ A: nodes }));
    const stored = async () => {
      const { app, host } = await started;
      return toArray(app.get(EventHub).setAside.list(host.pipelines[0].definition.address));
    };
    let storedBefore;
    destroySource = async () => {
      storedBefore = await stored();
      await end();
    };
    const { app, host } = await started;
    try {
      const { runs } = host.pipelines[0].counters;
      await waitFor(() => runs.succeeded + runs.failed === 1);
      expect(storedBefore).toMatchObject([{ value: expect.stringContaining('"record":{"n":1}') }]);
      expect((await stored()).map(({ kind }) => kind)).toEqual(kinds);
      expect((await stored())[1].value).not.toContain('"record":{"n":1}');
    } finally {
      await app.close();
    }
  });

  it('go on after one that is too large for a message, whose run is kept', async () => {
    const grow = {
      type: 'WriteJson@1',
      jsonString: JSON.stringify({ records: [{ n: 'x'.repeat(2000) }, { n: 'small' }] }),
    };
    const out = join(tempFolder(), 'errors.jsonl');
    const file = writeDataflow({
      A: { nodes: [onPoll('input'), grow, poll()[1]], errorPipeline: 'E' },
      E: [onEvent, { type: 'ToFile@1', path: '$.records', file: out }],
    });
    const { app, host } = await start(file, { maxMessageBytes: 1024 });
    try {
      await waitFor(() => host.pipelines[0].counters.runs.failed === 1);
      expect(
        readFileSync(out, 'utf8')
          .trim()
          .split('\n')
          .map((line) => JSON.parse(line).record),
      ).toEqual([{ n: 'small' }, 'input']);
    } finally {
      await app.close();
    }
  });
});
