import type { Place, Problems, Yaml } from '@dataflow-host/pipeline';

export type Environment = Readonly<Record<string, string | undefined>>;

export interface ExpansionContext {
  readonly environment: Environment;
  readonly problems: Problems;
  /** Gives a file's text, or reports why not. Absent for definitions that may not read the host's files. */
  readonly readFile?: (path: string, namedAt: Place) => string | undefined;
}

const FILE = /^file:(?!-)((?!.*\$\{).+)$/s;
const REFERENCE = /\$(\$)(?=\{)|\$\{([^}]*)(\}?)/g;
const VARIABLE = /^([A-Za-z_]\w*)(?::-((?!.*\$\{).*))?$/s;

/**
 * Replaces `${NAME}`, `${NAME:-default}` and `${file:path}` in every scalar; `$${` stands for `${`. That is done after
 * parsing, so a value stays one scalar whatever it holds. Members that `skips` picks are left alone.
 */
export function expandEnvironment(
  yaml: Yaml,
  context: ExpansionContext,
  skips: (key: string, value: Yaml) => boolean = () => false,
): Yaml {
  const { environment, problems, readFile } = context;
  const expand = (inner: Yaml): Yaml => expandEnvironment(inner, context, skips);
  if (yaml.kind === 'list') return { ...yaml, items: yaml.items.map(expand) };
  if (yaml.kind === 'map') {
    const entries = [...yaml.entries].map(
      ([key, entry]) =>
        [key, skips(key, entry.value) ? entry : { ...entry, value: expand(entry.value) }] as const,
    );
    return { ...yaml, entries: new Map(entries) };
  }
  const errorsBefore = problems.errorCount;
  const text = yaml.text?.replace(
    REFERENCE,
    (written, escaped?: string, reference?: string, closed?: string) => {
      if (escaped) return escaped;
      const path = closed && FILE.exec(reference!)?.[1];
      if (path) {
        if (!readFile) problems.error(yaml.place, 'Only a DataFlow file can use ${file:…}');
        // Editors and `echo` end a file with a line break, which is no part of a password.
        return readFile?.(path, yaml.place)?.replace(/\r?\n$/, '') ?? written;
      }
      const [, name, fallback] = (closed && VARIABLE.exec(reference!)) || [];
      if (name === undefined) {
        problems.error(
          yaml.place,
          'Write a variable as ${NAME}, ${NAME:-default} or ${file:path}, not one within another, and a literal ${ as $${',
        );
        return written;
      }
      const set = Object.hasOwn(environment, name) ? environment[name] : undefined;
      const value = fallback === undefined ? set : set || fallback;
      return (
        value ??
        problems.error(yaml.place, `The environment variable ${name} is not set and has no default`) ??
        written
      );
    },
  );
  return { ...yaml, text: text ?? null, isFaulty: problems.errorCount > errorsBefore };
}
