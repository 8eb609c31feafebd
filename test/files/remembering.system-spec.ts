import { appendFileSync, cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newVhost, PROJECT_ROOT, runCli, tempFolder } from '../support';

let folder: string;

// The release 0.1.0 has read both folders, and wrote this state.
beforeEach(() =>
  cpSync(join(PROJECT_ROOT, 'test/files/fixtures/format-1'), (folder = tempFolder()), { recursive: true }),
);

async function runOnce(triggers: string[], ...flags: string[]): Promise<string[]> {
  const file = join(folder, 'dataflow.yaml');
  const written = triggers.map(
    (options) => `        - { type: FromDirectory@1, settleSeconds: 0, ${options} }\n`,
  );
  writeFileSync(
    file,
    readFileSync(file, 'utf8').replace(/(?: +- \{ type: FromDirectory.*\n)+/, written.join('')),
  );
  const exit = await runCli(['run', file, '--once', '--state-dir', join(folder, 'state'), ...flags]);
  expect(exit.code === 0 ? '' : exit.stderr).toBe('');
  const out = join(folder, 'out.jsonl');
  return (existsSync(out) ? readFileSync(out, 'utf8').match(/(?<="n":")\d+/g)! : []).sort();
}

it('takes over the state of format 1, also for a file that has grown and triggers that have moved', async () => {
  appendFileSync(join(folder, 'b/log.csv'), '4,fourth\n');
  expect(await runOnce(['directory: b', 'directory: a'])).toEqual(['4']);
  expect(await runOnce(['directory: a', 'directory: b'])).toEqual(['4']);
});

it('on a broker, reads nothing again when triggers are added, also for the same folder', async () => {
  const broker = ['--broker', await newVhost()];
  writeFileSync(join(folder, 'a/more.txt'), 'n\n5\n');
  expect(await runOnce(['directory: a'], ...broker)).toEqual(['1', '2']);
  const triggers = ['directory: b', 'directory: a, filePattern: "*.txt"', 'directory: a'];
  expect(await runOnce(triggers, ...broker)).toEqual(['1', '2', '3', '5']);
});
