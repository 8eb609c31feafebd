import 'reflect-metadata';
import { NodesModule } from '@dataflow-host/nodes';
import { NodeOptions, PipelineNode } from '@dataflow-host/pipeline';
import { NestFactory } from '@nestjs/core';
import { onPoll, set, writeDataflow } from '../../../../test/e2e/dataflow-files';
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

it('counts a run as unfinished after a reload has replaced its nodes', async () => {
  const file = writeDataflow({ A: [onPoll(), { type: 'Hold@1' }] });
  const imports = [NodesModule, HostingModule.forRoot({ paths: [file], stateDir: tempFolder() })];
  const root = { module: class App {}, imports, providers: [HoldNode] };
  const app = await NestFactory.createApplicationContext(root, { logger: false, abortOnError: false });
  const host = app.get(DataflowHost);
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
