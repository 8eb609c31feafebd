import { DataError, type Path, TargetPath } from '@dataflow-host/pipeline';

/** `path` as the place of a field, if it is one name or several. */
export function asField(path: Path): TargetPath | undefined {
  const isField = !path.isRoot && path.steps.every((step) => typeof step === 'string');
  return isField ? new TargetPath(path.text) : undefined;
}

export function notAField(path: Path): DataError {
  return new DataError(
    'BAD_PATH',
    `'${path.text}' is not the path of a field, which takes names only, such as $.a.b`,
  );
}
