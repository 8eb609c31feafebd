import 'reflect-metadata';
import { EventHub } from '@dataflow-host/event-hub';
import { NodesModule } from '@dataflow-host/nodes';
import { NestFactory } from '@nestjs/core';
import { onPoll, writeDataflow } from '../../../../test/e2e/dataflow-files';
import { linesIn, onFiles, toFile } from '../../../../test/e2e/outages';
import { eventually, tempFolder, waitFor } from '../../../../test/support';
import { HostingModule } from '../hosting.module';
import { FileDeployer } from '../sources/file-deployer';
import { DataflowHost } from '../supervision/dataflow-host';

const double = (path = '$.records') => ({
  type: 'ProcessRecords@1',
  path,
  transformations: [
    { type: 'Math@1', path: '$', valuePath: '$.n', itemPath: '$.n', itemTargetPath: '$.n', operation: 'Add' },
  ],
});
const requires = (field, path = '$.records') => ({ type: 'Validate@1', path, required: [field] });

/** Hosts a pipeline whose rule is wrong, mends the rule, and replays what was set aside. */
async function mendAndReplay(nodesWith, check) {
  const out = tempFolder();
  const write = (field, file?) =>
    writeDataflow({ A: { businessKey: '$.records[*].id', nodes: nodesWith(field) } }, file, {
      out: { directory: out },
    });
  const file = write('valid');
  const imports = [NodesModule, HostingModule.forRoot({ paths: [file], stateDir: tempFolder() })];
  const app = await NestFactory.createApplicationContext(
    { module: class App {}, imports },
    { logger: false },
  );
  try {
    const [{ definition, counters }] = app.get(DataflowHost).pipelines;
    const { setAside } = app.get(EventHub);
    await waitFor(() => counters.runs.succeeded === 1);
    write('n', file);
    await app.get(FileDeployer).reload();
    await setAside.replay(definition.address);
    await eventually(async () => {
      const left = [];
      for await (const { reason } of setAside.list(definition.address)) left.push(reason);
      check({ written: linesIn(out), left, errors: counters.history.errors });
    });
  } finally {
    await app.close();
  }
}

it('runs error records again as they arrived, and keeps a line that could not be read', () => {
  const inbox = tempFolder({
    'a.jsonl': '{"id":"a","n":1,"valid":1}\n{"id":"b","n":2}\n{oops\n{"id":"c","n":3}\n',
  });
  return mendAndReplay(
    (field) => [onFiles(inbox), double(), requires(field), toFile()],
    ({ written, left, errors }) => {
      expect(written.map(({ id, n }) => [id, n])).toEqual([
        ['a', 2],
        ['b', 4],
        ['c', 6],
      ]);
      expect(left).toEqual([expect.stringContaining('cannot run again as they are')]);
      expect(errors.map(({ businessKey }) => businessKey)).toEqual(['c', 'b', undefined]);
    },
  );
});

it('finds the records anywhere in the input, and keeps what stands beside them', () => {
  const input = { site: 'north', body: { items: [{ n: 1, valid: 1 }, { n: 2 }] } };
  return mendAndReplay(
    (field) => [onPoll(input), requires(field, '$.body.items'), toFile('$')],
    ({ written }) => expect(written[1]).toEqual({ site: 'north', body: { items: [{ n: 2 }] } }),
  );
});

it('does not run a pipeline again for records that its run made', () => {
  const make = { type: 'WriteJson@1', jsonString: '{"records":[{"n":1}]}' };
  return mendAndReplay(
    (field) => [onPoll(), make, requires(field), toFile()],
    ({ written, left }) => expect([written, left]).toEqual([[], [expect.stringContaining('mended input')]]),
  );
});
