import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { runCli, startHost, tempFolder } from '../support';
import { idOf, onEvent, send, writeDataflow } from './dataflow-files';

/** Copies one row from a folder to a file, through an event. */
function copying(others = {}) {
  const folder = tempFolder({ 'in/a.csv': 'id,name\n1,one\n', ...others });
  const out = join(folder, 'out', 'rows.jsonl');
  const file = writeDataflow({
    A: [{ type: 'FromDirectory@1', directory: join(folder, 'in'), settleSeconds: 0 } as never, send('B')],
    B: [onEvent, { type: 'ToFile@1', path: '$.records', file: out } as never],
  });
  const run = ['run', file, '--state-dir', join(folder, 'state')];
  return { folder, run, written: () => readFileSync(out, 'utf8') };
}
const ROW = '{"id":"1","name":"one"}\n';

it('gives up on a sink that is down, says why, and delivers at the next run', async () => {
  const { folder, run, written } = copying({ out: 'a file where a folder belongs' });
  expect(await runCli([...run, '--once', '--outage-timeout', '1'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/ToFile@1 is paused[^]*Gave up after 1 s .* B: ToFile@1: Cannot write/),
  });
  rmSync(join(folder, 'out'));
  expect(await runCli([...run, '--once'])).toMatchObject({ code: 0 });
  expect(written()).toBe(ROW);
});

it('leaves the files to another host on the same state folder, until that one crashes', async () => {
  const { folder, run, written } = copying();
  const other = await startHost(run);
  const progress = join(
    folder,
    'state',
    'state',
    `test.${'f'.repeat(24)}.${idOf('A')}`,
    'fromdirectory-1-page-1.json',
  );
  await other.waitFor(() => existsSync(progress) && readFileSync(progress, 'utf8').includes('isDone'));
  expect(await runCli([...run, '--once', '--outage-timeout', '1'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('A: FromDirectory@1: another replica does this work'),
  });
  await other.kill('SIGKILL');
  expect(await runCli([...run, '--once'])).toMatchObject({ code: 0 });
  expect(written()).toBe(ROW);
});
