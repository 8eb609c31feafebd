import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onPoll, say, writeDataflow } from '../e2e/dataflow-files';
import { Child, freePort, LOOPBACK, PROJECT_ROOT, run } from '../support';
import { copyOfCheckout, env } from './install';

const NEST = join(PROJECT_ROOT, 'node_modules/@nestjs/cli/bin/nest.js');

let cwd: string;
let endGroup: (() => void) | undefined;
const nest = (...args: string[]) => run(process.execPath, [NEST, ...args], { cwd, env });
const sources = () =>
  ['apps', 'libs'].flatMap((folder) => readdirSync(join(cwd, folder), { recursive: true }));

beforeAll(() => void (cwd = copyOfCheckout()));
afterEach(() => endGroup?.());

it('generates a service, and builds it into a program without writing beside the sources', async () => {
  await nest('generate', 'service', 'greeter', '--project', 'dataflow-host');
  expect(readFileSync(join(cwd, 'apps/dataflow-host/src/app.module.ts'), 'utf8')).toContain(
    'providers: [GreeterService]',
  );

  const before = sources();
  await nest('build');
  expect(sources()).toEqual(before);
  expect(await run(process.execPath, ['dist/nest/main.js', 'schema'], { cwd, env })).toContain('ForEach@1');
}, 180_000);

it('starts a host for a debugger, with source maps, and again when a lib changes', async () => {
  const [port, debugPort] = [await freePort(), await freePort()];
  const run = ['run', writeDataflow({ A: [onPoll(), say('ran')] }), '--port', `${port}`];
  const child = new Child(
    process.execPath,
    [NEST, 'start', '--watch', '--debug', `${LOOPBACK}:${debugPort}`, '--', ...run],
    { cwd, env, detached: true },
  );
  // A signal to the CLI alone would leave the host behind, under a shell. Ctrl+C reaches the whole group too.
  endGroup = () => process.kill(-child.pid, 'SIGKILL');
  const patiently = { timeoutMs: 120_000 };
  await child.waitFor(() => child.stderr.includes('«ran»'), patiently);
  expect((await fetch(`http://${LOOPBACK}:${port}/api/openapi.json`)).status).toBe(200);
  expect((await fetch(`http://${LOOPBACK}:${debugPort}/json`)).status).toBe(200);

  appendFileSync(join(cwd, 'libs/common/src/errors.ts'), "console.error(new Error('Edited').stack);\n");
  await child.waitFor(
    () => /Error: Edited\n.*libs\/common\/src\/errors\.ts:\d+/.test(child.stderr),
    patiently,
  );
}, 300_000);
