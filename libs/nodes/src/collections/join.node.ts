import {
  type DataContext,
  DataError,
  describeJson,
  isContainer,
  type Json,
  JsonArray,
  JsonObject,
  needed,
  Option,
  type Path,
  PipelineNode,
  type Step,
  TargetPath,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { groupBy } from '../shared/group-by';
import { eachObject, keyText, needingDocument, notSet, PerMatchOptions } from '../values';

const NO_MATCH_HANDLINGS = ['Ignore', 'Fail'] as const;

class JoinOptions extends PerMatchOptions {
  @Option(types.path, 'The key, within each match.', { needed: true })
  keyPath?: Path;

  @Option(types.path, 'The records to look in, such as `$.customers[*]`.', { needed: true })
  joinPath?: Path;

  @Option(types.path, 'The key, within each record.', { needed: true })
  joinKeyPath?: Path;

  @Option(types.targetPath, 'Where the array of records goes, within each match.', { needed: true })
  itemPath?: TargetPath;

  @Option(types.boolean, 'A match whose key is missing, null or empty gets `[]` instead of failing the node.')
  allowMissingKey = false;

  @Option(types.choice(NO_MATCH_HANDLINGS), 'What a key without a record does. `Ignore` gives it `[]`.')
  noMatchHandling: (typeof NO_MATCH_HANDLINGS)[number] = 'Ignore';
}

/** Records by key text; null if there are no records at all. */
type Lookup = Map<string, Json[]> | null;

@PipelineNode({
  type: 'Join@1',
  summary:
    'Gives each match the array of the records that have its key. ' +
    'Keys are compared as text, so `1` matches `"1"` but not `1.0`.',
  options: JoinOptions,
})
export class JoinNode implements Transformation<JoinOptions> {
  compile(options: JoinOptions): Step {
    const { path, joinPath, itemPath } = options;
    if (!joinPath)
      return needingDocument(eachObject(path, TargetPath.root, () => needed<null>(undefined, 'joinPath')));
    const lookupIn = compileLookup(joinPath, options.joinKeyPath);

    return needingDocument((context) => {
      const lookup = lookupIn(context);
      context.update(path, (match) =>
        match instanceof JsonObject
          ? needed(itemPath, 'itemPath').set(match, recordsFor(match, lookup, joinPath, options))
          : match,
      );
    });
  }
}

function compileLookup(joinPath: Path, joinKeyPath: Path | undefined): (context: DataContext) => Lookup {
  // Values never change, so the rounds of a loop that look in the same one share its lookup.
  const lookups = new WeakMap<object, Lookup>();
  // A lookup in a WeakMap outlives its run until the next full collection, so only one that is wanted twice is kept.
  const seen = new WeakSet<object>();
  const build = (records: Json[]): Lookup =>
    records.length === 0
      ? null
      : groupBy(records, (record) => keyAt(needed(joinKeyPath, 'joinKeyPath'), record));

  return (context) => {
    const source = context.stemOf(joinPath);
    if (!isContainer(source)) return build(context.select(joinPath));
    if (lookups.has(source)) return lookups.get(source)!;
    const lookup = build(context.select(joinPath));
    if (seen.has(source)) lookups.set(source, lookup);
    else seen.add(source);
    return lookup;
  };
}

function keyAt(path: Path, value: Json): string | undefined {
  const key = path.first(value) ?? null;
  return key === null ? undefined : keyText(key);
}

function recordsFor(match: JsonObject, lookup: Lookup, joinPath: Path, options: JoinOptions): JsonArray {
  const { noMatchHandling } = options;
  if (!lookup) {
    if (noMatchHandling === 'Ignore') return JsonArray.empty;
    throw new DataError('NO_MATCH', `There are no records at '${joinPath.text}'`);
  }
  const keyPath = needed(options.keyPath, 'keyPath');
  const key = keyAt(keyPath, match);
  if (!key) {
    if (options.allowMissingKey) return JsonArray.empty;
    throw notSet(keyPath, keyPath.first(match));
  }
  const records = lookup.get(key);
  if (records) return JsonArray.of(records);
  if (noMatchHandling === 'Ignore') return JsonArray.empty;
  throw new DataError(
    'NO_MATCH',
    `No record at '${joinPath.text}' has ${describeJson(keyPath.first(match))} as its key`,
  );
}
