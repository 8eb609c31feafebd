// Which of the package's dependencies the command line holds inside, and which it takes from node_modules.
import { readFileSync } from 'node:fs';
import { build } from 'esbuild';

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

const PROGRAM = 'apps/dataflow-host/src/cli/program.ts';
/** What `run` loads beyond that before it is ready: the HTTP server and the transport. */
const FOR_RUN = ['apps/dataflow-host/src/http/serve.ts', 'libs/masstransit/src/index.ts'];

export const packageNameOf = (specifier) => /^(?:@[^/]+\/)?[^/]+/.exec(specifier)[0];

/**
 * The dependencies that a host can start without, because all ways to them lead through an `import()` or a `require()`. They
 * stay in node_modules. The others are inlined, which cuts the start to a third.
 */
export async function dependenciesOnDemand() {
  const entryPoints = [PROGRAM, ...FOR_RUN];
  const { metafile } = await build({
    entryPoints,
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
    outdir: 'dist',
    write: false,
    metafile: true,
    logLevel: 'error',
  });
  const [files, onDemand] = [new Set(entryPoints), new Set(Object.keys(dependencies))];
  for (const file of files) {
    for (const { path, kind, external } of metafile.inputs[file].imports) {
      if (kind !== 'import-statement') continue;
      if (external) onDemand.delete(packageNameOf(path));
      else files.add(path);
    }
  }
  return onDemand;
}

/** The bytes that each file adds to the chunks that every command loads. */
export function bytesAtStart({ outputs }) {
  const chunks = new Set(Object.values(outputs).filter(({ entryPoint }) => entryPoint === PROGRAM));
  for (const { imports } of chunks)
    for (const { path, kind, external } of imports)
      if (kind === 'import-statement' && !external) chunks.add(outputs[path]);
  return [...chunks]
    .flatMap(({ inputs }) => Object.entries(inputs))
    .map(([file, { bytesInOutput }]) => ({ file, bytes: bytesInOutput }));
}
