import { build } from 'esbuild';

export function buildConsole() {
  return build({
    entryPoints: [
      { in: 'apps/console/src/index.html', out: 'index' },
      { in: 'apps/console/src/main.tsx', out: 'app' },
      { in: 'apps/console/src/styles/app.css', out: 'app' },
    ],
    outdir: 'dist/console',
    loader: { '.html': 'copy' },
    bundle: true,
    minify: true,
    metafile: true,
    format: 'esm',
    target: ['chrome123', 'firefox120', 'safari17.5'],
    logLevel: 'warning',
  });
}
