import { readdirSync, readFileSync } from 'node:fs';
import { bundle } from './bundle.mjs';
import { FACES } from './faces.mjs';

const { dependencies, peerDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));

/** Each lib is one file that the others require, so that all entry points have the same classes. */
const sharedLibs = {
  name: 'shared-libs',
  setup(bundler) {
    bundler.onResolve({ filter: /^@dataflow-host\// }, ({ path }) => ({
      path: `./${path.split('/')[1]}.lib.js`,
      external: true,
    }));
  },
};

/** CommonJS, which ES modules can import by name too, and which takes Nest from node_modules. */
const common = {
  outdir: 'dist/lib',
  format: 'cjs',
  external: Object.keys({ ...dependencies, ...peerDependencies }),
  // Jest cannot run `import()` without a flag.
  supported: { 'dynamic-import': false },
  plugins: [sharedLibs],
};

export function buildLibrary() {
  return Promise.all([
    bundle({
      ...common,
      entryPoints: readdirSync('libs').map((lib) => ({ in: `libs/${lib}/src/index.ts`, out: `${lib}.lib` })),
      // Plain properties instead of esbuild's getters, which would be called for each message.
      footer: { js: 'module.exports = { ...module.exports };' },
    }),
    bundle({
      ...common,
      entryPoints: FACES.map((face) => `${face}.ts`),
    }),
  ]);
}
