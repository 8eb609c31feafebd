import { type Dirent, readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { codeOf, messageOf } from '@dataflow-host/common';
import {
  didYouMean,
  memberOf,
  parseYaml,
  type Place,
  type Problems,
  type Yaml,
} from '@dataflow-host/pipeline';

const LARGEST_FILE_BYTES = 16 * 1024 * 1024;

export type FileKind = 'dataflow' | 'import-rt' | 'pipeline' | 'test';

const TELLING_KEYS: [FileKind, string[]][] = [
  ['import-rt', ['entities']],
  ['test', ['tests']],
  ['dataflow', ['pipelines', 'tenantId', 'rtId']],
  ['pipeline', ['transformations', 'triggers']],
];

export function kindOf(yaml: Yaml): FileKind | undefined {
  return TELLING_KEYS.find(([, keys]) => keys.some((key) => memberOf(yaml, key)))?.[0];
}

/** By absolute path. A file's stamp changes when the file does. */
export type Stamps = ReadonlyMap<string, string>;

/** The YAML files of one load. Each is read once. */
export class YamlFiles {
  private readonly parsed = new Map<string, Yaml | undefined>();

  /** Of every file that was asked for, even in vain. */
  readonly stamps = new Map<string, string>();

  constructor(private readonly problems: Problems) {}

  /** The files at `paths`. From a folder, at any depth, only those of a known kind. */
  find(paths: readonly string[]): Yaml[] {
    const found = paths.flatMap((path) =>
      isFolder(path)
        ? yamlFilesAt(path, (folder, error) => this.refuse(folder, error))
            .flatMap((file) => this.read(file) ?? [])
            .filter(kindOf)
        : (this.readKnownKind(path) ?? []),
    );
    return [...new Set(found)];
  }

  /** @param namedAt Where the file is referred to; that place gets the blame if it cannot be read. */
  read(file: string, namedAt: Place = { file, line: 1, column: 1 }): Yaml | undefined {
    const key = resolve(file);
    if (!this.parsed.has(key)) this.parsed.set(key, this.parse(file, namedAt));
    return this.parsed.get(key);
  }

  readText(file: string, namedAt: Place): string | undefined {
    this.stamps.set(resolve(file), stampOf(file));
    try {
      if (statSync(file).size > LARGEST_FILE_BYTES) throw new Error('it is larger than the limit of 16 MiB');
      return new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
    } catch (error) {
      return this.refuse(file, error, namedAt);
    }
  }

  private readKnownKind(file: string): Yaml | undefined {
    const yaml = this.read(file);
    if (!yaml || kindOf(yaml)) return yaml;
    const known = TELLING_KEYS.flatMap(([, keys]) => keys);
    const hint =
      yaml.kind === 'map' && [...yaml.entries.keys()].map((key) => didYouMean(key, known)).find(Boolean);
    return this.problems.error(
      yaml.place,
      `Expected a pipeline ('transformations'), a DataFlow ('pipelines'), an ImportRt file ('entities') or 'tests'.${hint || ''}`,
    );
  }

  private parse(file: string, namedAt: Place): Yaml | undefined {
    const text = this.readText(file, namedAt);
    return text === undefined ? undefined : parseYaml(text, file, this.problems);
  }

  private refuse(file: string, error: unknown, namedAt: Place = { file, line: 1, column: 1 }): undefined {
    return this.problems.error(namedAt, `Cannot read ${file}: ${whyUnreadable(error)}`);
  }
}

/**
 * The YAML files in a folder, at any depth. Skips hidden entries: a mounted ConfigMap holds each file a second
 * time under `..data`.
 */
export function yamlFilesAt(
  folder: string,
  onUnreadable: (folder: string, error: unknown) => void,
  visited = new Set<string>(),
): string[] {
  let entries: Dirent[];
  try {
    // A link may lead back up.
    const real = realpathSync(folder);
    entries = visited.has(real) ? [] : readdirSync(folder, { withFileTypes: true });
    visited.add(real);
  } catch (error) {
    onUnreadable(folder, error);
    return [];
  }
  const isYaml = (name: string): boolean => /\.ya?ml$/i.test(name);
  return entries
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .flatMap((entry) => (entry.isFile() && !isYaml(entry.name) ? [] : entry.name))
    .sort()
    .map((name) => join(folder, name))
    .flatMap((path) => (isFolder(path) ? yamlFilesAt(path, onUnreadable, visited) : [path].filter(isYaml)));
}

export function stampOf(file: string): string {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(file);
    return `${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  } catch (error) {
    return String(codeOf(error));
  }
}

/** Where a path leads that is written in `file`, with either kind of slash. */
export function besideFile(file: string, written: string): string {
  const path = written.replaceAll('\\', '/');
  return isAbsolute(path) ? path : join(dirname(file), path);
}

export function whyUnreadable(error: unknown): string {
  const code = codeOf(error);
  if (code === 'ENOENT') return 'there is no such file or folder';
  if (code === 'EISDIR') return 'it is a folder';
  return code === 'ERR_ENCODING_INVALID_ENCODED_DATA'
    ? 'it is not UTF-8 text; save it as UTF-8'
    : messageOf(error);
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
