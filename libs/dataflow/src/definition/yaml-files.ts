import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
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

/** The YAML files of one load. Each is read once. */
export class YamlFiles {
  private readonly parsed = new Map<string, Yaml | undefined>();

  constructor(private readonly problems: Problems) {}

  /** Every file that was asked for, even in vain. */
  get paths(): string[] {
    return [...this.parsed.keys()];
  }

  /** The files at `paths`. From a folder, at any depth, only those of a known kind. */
  find(paths: readonly string[]): Yaml[] {
    const found = paths.flatMap((path) =>
      isFolder(path)
        ? this.yamlFilesIn(path, new Set())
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

  /** Skips hidden entries: a mounted ConfigMap holds each file a second time under `..data`. */
  private yamlFilesIn(folder: string, visited: Set<string>): string[] {
    let names: string[];
    try {
      // A link may lead back up.
      const real = realpathSync(folder);
      names = visited.has(real) ? [] : readdirSync(folder);
      visited.add(real);
    } catch (error) {
      this.problems.error(
        { file: folder, line: 1, column: 1 },
        `Cannot read ${folder}: ${whyUnreadable(error)}`,
      );
      return [];
    }
    return names
      .filter((name) => !name.startsWith('.') && name !== 'node_modules')
      .sort()
      .map((name) => join(folder, name))
      .flatMap((path) => {
        if (isFolder(path)) return this.yamlFilesIn(path, visited);
        return /\.ya?ml$/i.test(path) ? [path] : [];
      });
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
    let text: string;
    try {
      if (statSync(file).size > LARGEST_FILE_BYTES) throw new Error('it is larger than the limit of 16 MiB');
      text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
    } catch (error) {
      return this.problems.error(namedAt, `Cannot read ${file}: ${whyUnreadable(error)}`);
    }
    return parseYaml(text, file, this.problems);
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
  return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
}
