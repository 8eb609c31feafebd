import type { Problems, Yaml } from '@dataflow-host/pipeline';

export type Environment = Readonly<Record<string, string | undefined>>;

const REFERENCE = /\$(\$)(?=\{)|\$\{([^}]*)(\}?)/g;
const VARIABLE = /^([A-Za-z_]\w*)(?::-((?!.*\$\{).*))?$/s;

/**
 * Replaces `${NAME}` and `${NAME:-default}` in every scalar; `$${` stands for `${`. That is done after
 * parsing, so a value stays one scalar whatever it holds. Members that `skips` picks are left alone.
 */
export function expandEnvironment(
  yaml: Yaml,
  environment: Environment,
  problems: Problems,
  skips: (key: string, value: Yaml) => boolean = () => false,
): Yaml {
  const expand = (inner: Yaml): Yaml => expandEnvironment(inner, environment, problems, skips);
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
      const [, name, fallback] = (closed && VARIABLE.exec(reference!)) || [];
      if (name === undefined) {
        problems.error(
          yaml.place,
          'Write a variable as ${NAME} or ${NAME:-default}, not one within another, and a literal ${ as $${',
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
