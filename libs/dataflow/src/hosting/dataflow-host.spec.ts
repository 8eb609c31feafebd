import { setImmediate as nextTurn } from 'node:timers/promises';
import { EventHub } from '@dataflow-host/event-hub';
import 'reflect-metadata';
import { NodesModule } from '@dataflow-host/nodes';
import { NodeOptions, PipelineNode } from '@dataflow-host/pipeline';
import { NestFactory } from '@nestjs/core';
import { onEvent, onPoll, set, writeDataflow } from '../../../../test/e2e/dataflow-files';
import { tempFolder, waitFor } from '../../../../test/support';
import { HostingModule } from '../hosting.module';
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

async function start(file: string) {
  const imports = [NodesModule, HostingModule.forRoot({ paths: [file], stateDir: tempFolder() })];
  const root = { module: class App {}, imports, providers: [HoldNode, ConnectNode, FromBusyPortNode] };
  const app = await NestFactory.createApplicationContext(root, { logger: false, abortOnError: false });
  return { app, host: app.get(DataflowHost) };
}

it('goes back to working nodes when a reload fails halfway', async () => {
  const file = writeDataflow({ A: [onEvent, { type: 'Connect@1' }] });
  const { app, host } = await start(file);
  try {
    writeDataflow({ A: [onEvent, set('$.a', 'b')], B: [{ type: 'FromBusyPort@1' }] }, file);
    await host.reload();
    expect(host.pipelines.map(({ definition }) => definition.name)).toEqual(['A']);
    const message = { value: '{}', senderRtId: '', transactionStarted: '', externalReceived: null, hops: 0 };
    await app.get(EventHub).sendCommand(host.pipelines[0].definition.address, message, 10_000);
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
    await host.reload();
    expect(host.pipelines[0].compiled.nodes[0].type).toBe('SetPrimitiveValue@1');
    expect(host.pipelines[0].unfinishedRuns).toBe(1);
  } finally {
    release?.();
    await app.close();
  }
  expect(host.pipelines[0].unfinishedRuns).toBe(0);
});
