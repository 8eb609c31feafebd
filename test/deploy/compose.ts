import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT, run, runCli } from '../support';

/** Has Compose resolve the file, and checks what it then says against the example. */
export async function checkCompose(): Promise<void> {
  const args = ['-f', join(PROJECT_ROOT, 'docker/compose.yaml'), 'config', '--format=json'];
  const resolve = (token: string) =>
    run('docker-compose', args, { env: { ...process.env, DATAFLOW_TOKEN: token } });
  await assert.rejects(resolve(''), /Set DATAFLOW_TOKEN/);
  const { services } = JSON.parse(await resolve('a-token-for-this-check'));

  for (const { volumes } of Object.values<any>(services))
    for (const { type, source } of volumes) assert.ok(type !== 'bind' || existsSync(source), source);

  const { environment, volumes } = services.host;
  const example = volumes.find(({ target }: any) => target === '/dataflows').source;
  const dataflow = readFileSync(join(example, 'dataflow.yaml'), 'utf8');
  for (const name of [...Object.keys(environment), 'SFTP_HOST_KEY'])
    assert.ok(
      name.startsWith('DATAFLOW_') || dataflow.includes(`\${${name}:`),
      `The example ignores ${name}`,
    );
  const { code, stdout, stderr } = await runCli(['validate', example], { env: environment });
  assert.equal(code, 0, stdout + stderr);
}
