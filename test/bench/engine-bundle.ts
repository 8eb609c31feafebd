import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { transformFile } from '@swc/core';
import { build } from 'esbuild';

const ROOT = join(__dirname, '../..');

/**
 * Runs a script of this folder in its own process, and returns the JSON that it prints. It is compiled as
 * the product is, since tsx turns each import into a getter call and so distorts tight loops.
 */
export async function runBundled<T>(script: string, request: unknown): Promise<T> {
  const outfile = join(ROOT, 'dist/bench', `${script}.mjs`);
  await build({
    entryPoints: [join(__dirname, `${script}.ts`)],
    outfile,
    bundle: true,
    keepNames: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    mainFields: ['main'],
    external: ['@nestjs/*', '@golevelup/*', 'reflect-metadata', 'pg', 'ssh2*'],
    banner: { js: "const require = process.getBuiltinModule('module').createRequire(import.meta.url);" },
    plugins: [
      {
        name: 'swc',
        setup: (bundler) =>
          bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({
            contents: (await transformFile(path)).code,
          })),
      },
    ],
  });
  const { stdout } = await promisify(execFile)(process.execPath, [outfile, JSON.stringify(request)], {
    cwd: ROOT,
  });
  return JSON.parse(stdout);
}
