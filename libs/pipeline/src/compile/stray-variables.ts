import type { Problems } from '../yaml/problems';
import { memberOf, textOf, type Yaml } from '../yaml/yaml-tree';

const VARIABLE = /\$\{([A-Z][A-Z\d_]*)(?:\}|:-)/;

/** Only a DataFlow file reads the environment, so `file: ${OUT}/a.jsonl` would make a folder of that name. */
export function warnOfStrayVariables(pipeline: Yaml, problems: Problems): void {
  const parts = [...partsOf(pipeline)];
  // The pipeline fills these in itself, with PlaceholderReplace@1.
  const placeholders = new Set(parts.map((part) => textOf(memberOf(part, 'placeholder'))?.toUpperCase()));
  for (const part of parts) {
    const name = VARIABLE.exec(textOf(part) ?? '')?.[1];
    if (!name || placeholders.has(name)) continue;
    problems.add(
      'warning',
      part.place,
      `A pipeline reads no variables, so \${${name}} stays as written. Use it in a configuration of the DataFlow.`,
    );
  }
}

function* partsOf(yaml: Yaml): Generator<Yaml> {
  yield yaml;
  if (yaml.kind === 'list') for (const item of yaml.items) yield* partsOf(item);
  if (yaml.kind === 'map') for (const { value } of yaml.entries.values()) yield* partsOf(value);
}
