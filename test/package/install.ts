import { cpSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { Child, PROJECT_ROOT, run, tempFolder } from '../support';

const SOURCES = [
  'apps',
  'libs',
  'tools',
  'test/support',
  'package.json',
  'tsconfig.json',
  'nest-cli.json',
  'webpack.config.js',
  '.swcrc',
  '.gitignore',
  'LICENSE',
];

/** A user's shell: without this checkout's programs, and without what `npm test` tells its children. */
export const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(npm_(?!config_(cache|registry))|DATAFLOW_|OCTO_|OTEL_|NODE_PATH)/.test(name),
    ),
  ),
  PATH: [
    dirname(process.execPath),
    ...process.env.PATH!.split(delimiter).filter((folder) => !folder.includes('node_modules')),
  ].join(delimiter),
};

export function copyOfCheckout(): string {
  const folder = tempFolder();
  for (const name of SOURCES) cpSync(join(PROJECT_ROOT, name), join(folder, name), { recursive: true });
  symlinkSync(join(PROJECT_ROOT, 'node_modules'), join(folder, 'node_modules'));
  return folder;
}

/** Packs a copy, since packing builds anew and other tests are using dist. */
export async function pack(): Promise<string> {
  const cwd = copyOfCheckout();
  const output = await run('npm', ['pack', '--silent'], { cwd, env });
  return join(cwd, output.trim().split('\n').at(-1)!);
}

/** Gives npm's warnings. */
export async function install(cwd: string, ...packages: string[]): Promise<string> {
  const args = ['install', '--no-audit', '--no-fund', '--prefer-offline', '--omit=optional', ...packages];
  const { code, stderr } = await new Child('npm', args, { cwd, env }).exited;
  if (code !== 0) throw new Error(`npm install failed:\n${stderr}`);
  return stderr;
}

export function versionOf(folder: string, name: string): string {
  return JSON.parse(readFileSync(join(folder, 'node_modules', name, 'package.json'), 'utf8')).version;
}

export function tsc(cwd: string, ...args: string[]): Promise<string> {
  return run(process.execPath, [join(PROJECT_ROOT, 'node_modules/typescript/bin/tsc'), ...args], {
    cwd,
    env,
  });
}
