import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { Child, freePort, LOOPBACK, PROJECT_ROOT, run } from '../support';
import { buildImage } from './dockerfile';

/** Builds the image's files and runs them as the image says: its user, its variables and its commands. */
export async function checkImage(): Promise<void> {
  const image = await buildImage();
  const [uid, gid] = image.config.USER!.split(':').map(Number);
  const port = String(await freePort());
  const env = {
    ...image.env,
    PATH: image.path('/usr/local/bin'),
    DATAFLOW_HOST: LOOPBACK,
    DATAFLOW_PORT: port,
  };
  const options = { cwd: image.workdir, env, uid, gid };
  const exec = (json: string) => {
    const [command, ...args] = JSON.parse(json);
    return [command, args] as const;
  };
  const healthCheck = () => run(...exec(image.config.HEALTHCHECK!.split(' CMD ')[1]!), options);

  await assert.rejects(healthCheck());
  cpSync(join(PROJECT_ROOT, 'examples/orders'), image.workdir, { recursive: true });
  const [entrypoint] = exec(image.config.ENTRYPOINT!);
  const host = new Child(entrypoint, JSON.parse(image.config.CMD!), options);
  await host.waitFor(async () => (await fetch(`http://${LOOPBACK}:${port}/healthz/ready`)).ok);
  await healthCheck();
  assert.match(await (await fetch(`http://${LOOPBACK}:${port}/`)).text(), /app\.js/);
  assert.equal((await host.stop()).code, 0);

  await run('node', ['-e', "require('pg'); require('ssh2')"], {
    ...options,
    cwd: image.path('/app'),
  });
  console.log(
    `The image adds ${(await run('du', ['-sh', '.'], { cwd: image.path('/app') })).split('\t')[0]} to its base`,
  );
}
