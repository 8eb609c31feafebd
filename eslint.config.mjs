import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

/** Imports point one way: each lib may use only those listed for it. */
const allowedImports = {
  common: [],
  masstransit: ['common'],
  'event-hub': ['masstransit', 'common'],
  octomesh: ['common'],
  pipeline: ['common'],
  dataflow: ['pipeline', 'event-hub', 'common'],
  nodes: ['dataflow', 'pipeline', 'event-hub', 'octomesh', 'common'],
};
const tests = ['**/*spec.ts', 'test/**'];

function importRule(libs) {
  const patterns = [
    {
      regex: `^@dataflow-host/(?!(${libs.join('|')})$)`,
      message: `This code may import only: ${libs.join(', ') || 'no other lib'}.`,
    },
    { regex: '^(\\.\\./)+(.*/)?(src|test)/', message: 'Import a lib by its @dataflow-host/ name.' },
  ];
  return { 'no-restricted-imports': ['error', { patterns }] };
}

export default defineConfig(
  { ignores: ['**/dist', 'test/interop/peer', 'test/interop/controller'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { rules: { 'no-nested-ternary': 'error' } },
  { files: ['**/*.{js,mjs,cjs}'], rules: { 'no-undef': 'off' } },
  {
    files: ['{apps,libs}/**/*.{ts,tsx}'],
    ignores: tests,
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
  },
  Object.entries(allowedImports).map(([lib, libs]) => ({
    files: [`libs/${lib}/**`],
    ignores: tests,
    rules: importRule(libs),
  })),
  { files: ['apps/**'], ignores: tests, rules: importRule(Object.keys(allowedImports)) },
  // Naming a member is how it is left out of a copy.
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
  // The Nest CLI loads it as CommonJS.
  { files: ['webpack.config.js'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  // Characters are compared with an enum there, since only enums are inlined.
  {
    files: [
      'libs/pipeline/src/document/**',
      'libs/nodes/src/files/csv/{cell-grid,probes,quick-form,row-scanner}.ts',
    ],
    rules: { '@typescript-eslint/no-unsafe-enum-comparison': 'off' },
  },
  { files: tests, rules: { '@typescript-eslint/no-explicit-any': 'off' } },
);
