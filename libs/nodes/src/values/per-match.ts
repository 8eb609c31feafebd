import {
  type DataContext,
  DataError,
  DOCUMENT_MODES,
  type Json,
  JsonObject,
  NodeOptions,
  type NodeScope,
  Option,
  Path,
  type Step,
  TargetPath,
  types,
  VALUE_KINDS,
  WRITE_MODES,
} from '@dataflow-host/pipeline';

const IGNORED = 'Ignored by this node.';

/** What nodes have that change each match of `path` in place. */
export class PerMatchOptions extends NodeOptions {
  @Option(
    types.path,
    'The objects to change, such as `$.items[*]`. Matches that are not objects are left alone.',
  )
  path: Path = Path.root;
}

/** OctoMesh accepts the write options on such nodes, and does nothing with them. */
export class PerMatchTargetOptions extends PerMatchOptions {
  @Option(types.choice(DOCUMENT_MODES), IGNORED)
  documentMode?: string;

  @Option(types.choice(WRITE_MODES), IGNORED)
  targetValueWriteMode?: string;

  @Option(types.choice(VALUE_KINDS), IGNORED)
  targetValueKind?: string;
}

export class PerMatchSourceOptions extends PerMatchTargetOptions {
  @Option(types.path, 'The value to work on, within each match.')
  sourcePath: Path = Path.root;

  @Option(types.targetPath, 'Where the result goes, within each match. `$` replaces the match.')
  targetPath: TargetPath = TargetPath.root;
}

/** A step that replaces each object that `path` matches. */
export function eachObject(path: Path, change: (match: JsonObject, context: DataContext) => Json): Step {
  return (context) =>
    context.update(path, (match) => (match instanceof JsonObject ? change(match, context) : match));
}

/** A step that converts the value at `sourcePath` of each match; missing counts as null. */
export function eachSource(
  options: PerMatchSourceOptions,
  scope: NodeScope<PerMatchOptions>,
  convert: (source: Json, context: DataContext) => Json,
): Step {
  const { path, sourcePath, targetPath } = options;
  noteStopWithoutMatch(path, scope);
  return eachObject(path, (match, context) =>
    targetPath.set(match, convert(sourcePath.first(match) ?? null, context)),
  );
}

/** Only for paths over collections, where to find nothing is an everyday event. */
export function noteStopWithoutMatch(path: Path, scope: NodeScope<PerMatchOptions>): void {
  if (!path.isDefinite)
    scope.noteForDotnet('A .NET adapter skips the following nodes when this path matches nothing', 'path');
}

/** As `step`, for the nodes that take a null document as a mistake. */
export function needingDocument(step: Step): Step {
  return (context) => {
    if (context.isNull) throw new DataError('NULL_INPUT', 'The document is null');
    return step(context);
  };
}
