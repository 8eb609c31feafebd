// Writes the declarations that the package's entry points reach.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { posix, relative, sep } from 'node:path';
import ts from 'typescript';
import { FACES } from './faces.mjs';

const OWN_IMPORT = /(?<=(?:from |import\()['"])(?:\.|@dataflow-host\/)[^'"]*/g;

const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
const { options } = ts.parseJsonConfigFileContent(config, ts.sys, process.cwd());
const program = ts.createProgram(
  FACES.map((face) => `${face}.ts`),
  { ...options, declaration: true, emitDeclarationOnly: true, noCheck: true },
);

const declarations = new Map();
const { diagnostics } = program.emit(undefined, (file, text) =>
  declarations.set(relative('.', file).replaceAll(sep, '/').slice(0, -'.d.ts'.length), text),
);
if (diagnostics.length > 0)
  throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost(options)));

rmSync('dist/types', { recursive: true, force: true });
const reached = new Set(FACES);
for (const name of reached) {
  const folder = posix.dirname(name);
  const text = declarations.get(name).replace(OWN_IMPORT, (written) => {
    const path = written.startsWith('.') ? posix.join(folder, written) : `libs/${written.split('/')[1]}/src`;
    const target = declarations.has(path) ? path : posix.join(path, 'index');
    reached.add(target);
    return `./${posix.relative(folder, target)}`;
  });
  mkdirSync(`dist/types/${folder}`, { recursive: true });
  writeFileSync(`dist/types/${name}.d.ts`, text);
}
