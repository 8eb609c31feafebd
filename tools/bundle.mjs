import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { transformFile } from '@swc/core';
import { build } from 'esbuild';

/** What Nest and Terminus would load for features that the command line does not use. */
const UNUSED_BY_NEST = new RegExp(
  `^(${[
    '@fastify/(static|view)',
    '@(grpc|mikro-orm)/.*',
    '@nestjs/(axios|microservices|mongoose|platform-express|sequelize|swagger|typeorm|websockets)',
    'class-(transformer|validator)',
    'file-type|ioredis|kafkajs|mqtt|nats',
  ].join('|')})(/|$)`,
);

/** Nest takes a package that throws for one that is not installed, and says so if it needs it after all. */
const withoutUnused = {
  name: 'without-unused',
  setup(bundler) {
    bundler.onResolve({ filter: UNUSED_BY_NEST }, ({ path, importer }) =>
      packageOf(importer)?.name.startsWith('@nestjs/') ? { path, namespace: 'unused' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'unused' }, ({ path }) => ({
      contents: `module.exports = {}; throw new Error('${path} is not part of this bundle');`,
    }));
  },
};

const compiled = new Map();

/** Nest needs decorator metadata, which only swc emits. Other files stay with esbuild, which inlines their enums. */
const swc = {
  name: 'swc',
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path }) => {
      if (!/^\s*@\w/m.test(await readFile(path, 'utf8'))) return undefined;
      if (!compiled.has(path)) compiled.set(path, transformFile(path));
      return { contents: (await compiled.get(path)).code };
    });
  },
};

/** The installed package that a file belongs to. */
export function packageOf(file) {
  const match = /^.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(file.replaceAll('\\', '/'));
  return match ? { folder: match[0], name: match[1] } : undefined;
}

/** How the command line is compiled, and so the benchmarks too. */
export const AS_THE_BIN = {
  format: 'esm',
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  mainFields: ['main'],
  define: { __dirname: 'import.meta.dirname' },
  banner: {
    js: "#!/usr/bin/env node\nconst require = process.getBuiltinModule('module').createRequire(import.meta.url);",
  },
};

/** esbuild, for Node.js. */
export async function bundle({ plugins = [], ...options }) {
  const result = await build({
    bundle: true,
    platform: 'node',
    target: 'node20',
    legalComments: 'none',
    metafile: true,
    write: false,
    logLevel: 'warning',
    plugins: [...plugins, withoutUnused, swc],
    ...options,
  });
  for (const { path, text } of result.outputFiles) {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, asAscii(text));
  }
  return result;
}

/** V8 keeps the source in memory, at twice the size if it is not all ASCII. esbuild leaves regular expressions as they are. */
function asAscii(code) {
  return code.replace(/[\x80-\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, '0')}`);
}
