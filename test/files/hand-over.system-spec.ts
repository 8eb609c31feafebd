import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runCli, tempFolder } from '../support';
import { numberedCsv } from './file-trigger';

const dataflow = (node: string) => `
tenantId: windpark
rtId: 67e132d6477e78e980bbb700
pipelines:
  - name: Read
    rtId: 67e132d6477e78e980bbb711
    definition:
      triggers: [{ type: FromDirectory@1, directory: in, settleSeconds: 0, batchSize: 20000 }]
      transformations: [{ type: ToPipelineDataEvent@1, targetPipelineRtId: 67e132d6477e78e980bbb712 }]
  - name: Write
    rtId: 67e132d6477e78e980bbb712
    definition:
      triggers: [{ type: FromPipelineDataEvent@1 }]
      transformations: [${node}]
`;

function setUp(node: string) {
  const folder = tempFolder({ 'dataflow.yaml': dataflow(node), 'in/a.csv': numberedCsv(9000) });
  const flags = [join(folder, 'dataflow.yaml'), '--state-dir', join(folder, 'state')];
  return { folder, flags };
}

it('a batch that another pipeline of the process fails on is set aside with its text', async () => {
  const { folder, flags } = setUp('{ type: Validate@1, required: [id], onRecordError: StopPipeline }');
  await runCli(['run', ...flags, '--once']);
  const [name] = readdirSync(join(folder, 'state'), { recursive: true, encoding: 'utf8' }).filter(
    (path) => path.includes('bbb712') && path.endsWith('.json'),
  );
  const { value } = JSON.parse(readFileSync(join(folder, 'state', name!), 'utf8')).message;
  expect(JSON.parse(value).records.at(-1)).toEqual({ n: '9000', note: 'row 9000' });
});

it('a batch meets the size limit although it needs no text', async () => {
  const { flags } = setUp('{ type: ToFile@1, file: out.jsonl }');
  const { stderr } = await runCli(['run', ...flags, '--once', '--max-message-bytes', '100000']);
  expect(stderr).toContain('over the message size limit of 100000');
});
