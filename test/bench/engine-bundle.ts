import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';

const ROOT = join(__dirname, '../..');

/**
 * Runs a script of this folder in its own process, and returns the JSON that it prints. It is compiled as
 * the product is, since tsx turns each import into a getter call and so distorts tight loops.
 */
export async function runBundled<T>(script: string, request: unknown): Promise<T> {
  const outfile = join(ROOT, 'dist/bench', `${script}.mjs`);
  const { bundle, AS_THE_BIN } = await import('../../tools/bundle.mjs');
  await bundle({
    ...AS_THE_BIN,
    entryPoints: [join(__dirname, `${script}.ts`)],
    outfile,
    external: ['@nestjs/*', '@golevelup/*', 'reflect-metadata', 'pg', 'ssh2*'],
  });
  const { stdout } = await promisify(execFile)(process.execPath, [outfile, JSON.stringify(request)], {
    cwd: ROOT,
  });
  return JSON.parse(stdout);
}
