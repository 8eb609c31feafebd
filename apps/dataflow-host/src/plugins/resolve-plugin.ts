import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { moduleResolve } from 'import-meta-resolve';

/** The file that `name` stands for in the code of the file `from`, if there is one. */
export function resolveFrom(from: string, name: string): string | undefined {
  try {
    return createRequire(from).resolve(name);
  } catch {
    return undefined;
  }
}

/** A plugin is a file, a folder or an installed package, as seen from the working folder. */
export function resolvePlugin(name: string): string | undefined {
  const here = resolve('package.json');
  return resolveFrom(here, resolve(name)) ?? resolveFrom(here, name) ?? resolveImport(here, name);
}

/** For packages that offer themselves only to `import`. */
function resolveImport(from: string, name: string): string | undefined {
  try {
    return fileURLToPath(moduleResolve(name, pathToFileURL(from)));
  } catch {
    return undefined;
  }
}
