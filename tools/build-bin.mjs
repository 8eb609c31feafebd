import { chmod } from 'node:fs/promises';
import { AS_THE_BIN, bundle, packageOf } from './bundle.mjs';

/** Loaded from node_modules, and only by the pipelines that use them. */
const ON_DEMAND = ['@microsoft/signalr', 'pg', 'ssh2', 'ssh2-sftp-client'];

/** The build fails if one of these gets into what every command loads. */
const NOT_AT_START =
  /^(@golevelup\/|@opentelemetry\/|@nestjs\/(microservices|terminus)|amqplib|fastify|libphonenumber-js|prom-client)/;

/** The stock command line. With Nest inlined it starts in a third of the time that separate files take. */
export async function buildBin() {
  const result = await bundle({
    ...AS_THE_BIN,
    entryPoints: { 'dataflow-host': 'apps/dataflow-host/src/main.ts' },
    outdir: 'dist/bin',
    outExtension: { '.js': '.mjs' },
    splitting: true,
    // Its ES modules can be shaken, which its main file cannot.
    alias: { 'class-validator': 'class-validator/esm2015/index.js' },
    external: ON_DEMAND,
  });
  await chmod('dist/bin/dataflow-host.mjs', 0o755);
  checkStart(result.metafile.outputs);
  return result;
}

function checkStart(outputs) {
  const program = Object.values(outputs).find(({ entryPoint }) => entryPoint?.endsWith('cli/program.ts'));
  const loaded = new Set([program]);
  for (const { imports, inputs } of loaded) {
    for (const { path, kind, external } of imports)
      if (kind === 'import-statement' && !external) loaded.add(outputs[path]);
    for (const [file, { bytesInOutput }] of Object.entries(inputs)) {
      if (bytesInOutput > 0 && NOT_AT_START.test(packageOf(file)?.name))
        throw new Error(`Every command would load ${file}. Reach it through 'await import()'.`);
    }
  }
}
