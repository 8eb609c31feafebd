import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { version } from '../../../../package.json';
import type * as Program from '../cli/program';

/**
 * The stock bundle has Nest and the host's classes inlined, while a plugin imports them. So with a plugin
 * the command line comes from the library build that the plugin imports. Where there is none, the stock
 * bundle goes on and reports it.
 */
export async function programForPlugins(): Promise<typeof Program | undefined> {
  const plugin = anyPlugin();
  if (!plugin) return undefined;
  const { resolveFrom, resolvePlugin } = await import('./resolve-plugin');
  const file = resolvePlugin(plugin);
  const manifest = file && resolveFrom(file, 'dataflow-host/package.json');
  if (!manifest) return undefined;
  const load = createRequire(manifest);
  if ((load(manifest) as { version: string }).version !== version) return undefined;
  try {
    return load(join(dirname(manifest), 'dist/lib/program.js')) as typeof Program;
  } catch (error) {
    const [reason] = (error as Error).message.split('\n');
    process.stderr.write(
      `error: A plugin needs the dataflow-host in ${dirname(manifest)} with its peer dependencies. ${reason}\n`,
    );
    process.exit(2);
  }
}

function anyPlugin(): string | undefined {
  const { values } = parseArgs({ options: { plugin: { type: 'string' } }, strict: false });
  const list = typeof values.plugin === 'string' ? values.plugin : process.env.DATAFLOW_PLUGIN;
  return list
    ?.split(',')
    .map((name) => name.trim())
    .find(Boolean);
}
