import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE, Child, freePort, LOOPBACK, run, tempFolder } from '../support';

export const NODE_RED_VERSION = '4.1.18';

/** Node-RED serves the benchmark only, so it lies in the cache and is no dependency of the project. */
async function nodeRedProgram(): Promise<string> {
  const prefix = join(CACHE, `node-red-${NODE_RED_VERSION}`);
  const program = join(prefix, 'node_modules/node-red/red.js');
  if (existsSync(program)) return program;
  mkdirSync(prefix, { recursive: true });
  const flags = ['--no-audit', '--no-fund', '--ignore-scripts', '--omit=optional'];
  await run('npm', ['install', '--prefix', prefix, ...flags, `node-red@${NODE_RED_VERSION}`]);
  return program;
}

/** Gives the way to start Node-RED on these nodes: on loopback, with no editor and no telemetry. */
export async function nodeRedWith(nodes: object[]): Promise<() => Child> {
  const program = await nodeRedProgram();
  const settings = {
    uiHost: LOOPBACK,
    uiPort: await freePort(),
    httpAdminRoot: false,
    httpNodeRoot: false,
    credentialSecret: false,
    telemetry: { enabled: false, updateNotification: false },
    externalModules: { autoInstall: false, palette: { allowInstall: false } },
  };
  const userDir = tempFolder({
    'settings.js': `module.exports = ${JSON.stringify(settings)}`,
    'flows.json': JSON.stringify(nodes),
  });
  const args = [program, '--no-telemetry', '--userDir', userDir, '--settings', join(userDir, 'settings.js')];
  return () => new Child(process.execPath, [...args, 'flows.json'], { cwd: userDir });
}
