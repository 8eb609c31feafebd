// What npm runs after an install and before it packs.
import { existsSync } from 'node:fs';

// `npx dataflow-host` in a checkout runs it too, and must not replace the files of a host that is running.
if (process.env.npm_command !== 'exec' || !existsSync('dist/bin')) {
  await import('./build.mjs');
  await import('./build-types.mjs');
}
