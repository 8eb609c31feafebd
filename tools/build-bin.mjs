import { chmod } from 'node:fs/promises';
import { AS_THE_BIN, bundle, packageOf } from './bundle.mjs';
import { bytesAtStart, dependenciesOnDemand, packageNameOf } from './module-graph.mjs';

/** How much of other people's code every command may load. */
const MOST_KB_AT_START = 2300;

/** The command line. */
export async function buildBin() {
  const result = await bundle({
    ...AS_THE_BIN,
    entryPoints: { 'dataflow-host': 'apps/dataflow-host/src/main.ts' },
    outdir: 'dist/bin',
    outExtension: { '.js': '.mjs' },
    splitting: true,
    // Its ES modules can be shaken, which its main file cannot.
    alias: { 'class-validator': 'class-validator/esm2015/index.js' },
    plugins: [leaveOut(await dependenciesOnDemand())],
  });
  await chmod('dist/bin/dataflow-host.mjs', 0o755);
  checkStart(result.metafile);
  return result;
}

/** Only our own imports count: an inlined package may need another version than we depend on. */
function leaveOut(packages) {
  return {
    name: 'leave-out',
    setup(bundler) {
      bundler.onResolve({ filter: /^[@\w]/ }, ({ path, importer }) =>
        packages.has(packageNameOf(path)) && !packageOf(importer) ? { external: true } : undefined,
      );
    },
  };
}

function checkStart(metafile) {
  const kilobytes = new Map();
  for (const { file, bytes } of bytesAtStart(metafile)) {
    const name = packageOf(file)?.name;
    if (name) kilobytes.set(name, (kilobytes.get(name) ?? 0) + bytes / 1000);
  }
  const total = Math.round([...kilobytes.values()].reduce((sum, size) => sum + size));
  if (total <= MOST_KB_AT_START) return;
  const largest = [...kilobytes].sort(([, a], [, b]) => b - a).slice(0, 12);
  throw new Error(
    `Every command would load ${total} kB of packages, and the limit is ${MOST_KB_AT_START}. ` +
      `Reach what only some pipelines need through 'await import()'. The largest: ` +
      largest.map(([name, size]) => `${name} ${Math.round(size)}`).join(', '),
  );
}
