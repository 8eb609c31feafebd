import { messageOf } from '@dataflow-host/common';
import {
  compileWriter,
  type NodeScope,
  type OptionType,
  type Path,
  placeOf,
  textOf,
  types,
  type Writer,
  type WriteSettings,
} from '@dataflow-host/pipeline';

const PLAIN_PATH = /^(?:\$(?:\.[^.[]+|\[\d+\])*)?$/;

/** A path whose first match is read from the node's own context. */
export const valuePath: OptionType<Path> = {
  ...types.path,
  read(yaml, context) {
    const path = types.path.read(yaml, context);
    if (!path.beyondDialect && !PLAIN_PATH.test(path.text)) {
      context.problems.add(
        'note',
        yaml.place,
        'After the first write, and within loops, a .NET adapter reads this option only as names and indexes, such as $.a.b[0]',
      );
    }
    return path;
  },
};

/** As `type`, where blank text leaves the option unset, as does `${NAME:-}` without the variable. */
export function unlessBlank<T>(type: OptionType<T>): OptionType<T | undefined> {
  return {
    ...type,
    zero: undefined,
    read: (yaml, context) => (textOf(yaml)?.trim() === '' ? undefined : type.read(yaml, context)),
  };
}

export const optionalText = unlessBlank(types.text);
export const optionalValuePath = unlessBlank(valuePath);

/** The writer for a node's write options, with notes on where .NET writes otherwise. */
export function writerFor(options: WriteSettings, scope: Pick<NodeScope, 'noteForDotnet'>): Writer {
  const { targetPath, targetValueWriteMode: mode } = options;
  const note = (message: string): void => scope.noteForDotnet(message, placeOf(options, 'targetPath'));
  if (targetPath.isRoot) {
    if (mode !== 'Overwrite') note(`A .NET adapter ignores ${mode} at the root and replaces the document`);
  } else if (!targetPath.text.startsWith('$')) note("A .NET adapter needs '$.' in front of this path");
  else if (mode === 'Prepend') note('A .NET adapter prepends the items of an array in reverse order');
  return compileWriter(options);
}

/** Runs a part of a node's compile. If it throws, the pipeline is refused at the place of `option`. */
export function atOption<Options extends object, T>(
  scope: NodeScope<Options>,
  option: keyof Options & string,
  compile: () => T,
): T | undefined {
  try {
    return compile();
  } catch (error) {
    scope.error(`Option '${option}': ${messageOf(error)}`, option);
    return undefined;
  }
}
