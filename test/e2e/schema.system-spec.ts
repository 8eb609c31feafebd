import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT, runCli } from '../support';

it('schema prints the file that is in the docs', async () => {
  const stdout = readFileSync(join(PROJECT_ROOT, 'docs/dataflow-host.schema.json'), 'utf8');
  expect(await runCli(['schema'])).toMatchObject({ code: 0, stdout, stderr: '' });
});
