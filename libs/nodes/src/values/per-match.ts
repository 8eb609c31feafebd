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
  type Scalar,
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

/** Gives what to write within a match, or undefined to leave it alone. */
type ValueFor = (match: Json, context: DataContext) => Scalar | undefined;

/** Writes a single value to `target` within each match of `path`. */
export function matchWriter(
  path: Path,
  target: TargetPath,
): (context: DataContext, valueFor: ValueFor) => void {
  const inEach = (context: DataContext, valueFor: ValueFor): void =>
    context.update(path, (match) => {
      const value = valueFor(match, context);
      return value === undefined ? match : target.set(match, value);
    });
  // On a longer way, a plain write would take missing containers from an enclosing loop.
  if (target.steps.length > 1 || path.steps.some((step) => typeof step !== 'string')) return inEach;

  // For the one match of a record or a round, a plain write saves copying it.
  const within = new TargetPath(target.text, { steps: [...path.steps, ...target.steps] });
  return (context, valueFor) => {
    const match = context.peek(path);
    if (!(match instanceof JsonObject)) return inEach(context, valueFor);
    try {
      const value = valueFor(match, context);
      if (value !== undefined) context.set(within, value);
    } catch (error) {
      // This adds the place of the match to the error.
      context.update(path, () => {
        throw error;
      });
    }
  };
}

/** A step that writes to `target` within each object that `path` matches. */
export function eachObject(
  path: Path,
  target: TargetPath,
  valueFor: (match: JsonObject, context: DataContext) => Scalar,
): Step {
  const write = matchWriter(path, target);
  const ifObject: ValueFor = (match, context) =>
    match instanceof JsonObject ? valueFor(match, context) : undefined;
  return (context) => write(context, ifObject);
}

/** A step that converts the value at `sourcePath` of each match; missing counts as null. */
export function eachSource(
  options: PerMatchSourceOptions,
  scope: NodeScope<PerMatchOptions>,
  convert: (source: Json, context: DataContext) => Scalar,
): Step {
  const { path, sourcePath, targetPath } = options;
  noteStopWithoutMatch(path, scope);
  return eachObject(path, targetPath, (match, context) => convert(sourcePath.first(match) ?? null, context));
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
