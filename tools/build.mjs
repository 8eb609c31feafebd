import { chmod, rm } from 'node:fs/promises';
import { transformFile } from '@swc/core';
import { build } from 'esbuild';
import { buildConsole } from './build-console.mjs';

/** Nest needs decorator metadata, which swc emits and esbuild does not. */
const swc = {
  name: 'swc',
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => ({ contents: (await transformFile(path)).code }));
  },
};

/** What Nest and Terminus would load for features that are not used here. */
const UNUSED_PEERS = [
  '@fastify/static',
  '@fastify/view',
  '@grpc/*',
  '@mikro-orm/*',
  '@nestjs/axios',
  '@nestjs/mongoose',
  '@nestjs/platform-express',
  '@nestjs/sequelize',
  '@nestjs/swagger',
  '@nestjs/typeorm',
  '@nestjs/websockets',
  'class-transformer',
  'ioredis',
  'kafkajs',
  'mqtt',
  'nats',
];
/** Loaded from node_modules, and only by the pipelines that use them. */
const ON_DEMAND = ['pg', 'ssh2', 'ssh2-sftp-client'];

await rm('dist', { recursive: true, force: true });

// One bundle starts in a third of the time that the same modules take as separate files.
await build({
  entryPoints: { 'dataflow-host': 'apps/dataflow-host/src/main.ts' },
  outdir: 'dist/bin',
  outExtension: { '.js': '.mjs' },
  bundle: true,
  splitting: true,
  keepNames: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  mainFields: ['main'],
  alias: { 'class-validator': 'class-validator/esm2015/index.js' },
  external: [...UNUSED_PEERS, ...ON_DEMAND],
  banner: {
    js: "#!/usr/bin/env node\nconst require = process.getBuiltinModule('module').createRequire(import.meta.url);",
  },
  plugins: [swc],
  logLevel: 'warning',
});
await chmod('dist/bin/dataflow-host.mjs', 0o755);
await buildConsole();
