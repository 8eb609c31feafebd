import {
  type DataContext,
  type Json,
  JsonArray,
  NodeOptions,
  type NodeScope,
  Option,
  type OptionType,
  type Path,
  TargetOptions,
  TargetPath,
  types,
} from '@dataflow-host/pipeline';
import { type Codec, notSet, optionalValuePath, readAs, realIdsIn, unlessBlank, wrongType } from '../values';
import { ckIdCodec, rtIdCodec } from './documents/ids';

export const ckIdOption = unlessBlank(
  types.scalarType({ kind: 'text' }, (text) => {
    const id = ckIdCodec.fromText(text.trim());
    if (id === undefined) throw new Error(`'${text}' is not ${ckIdCodec.expected}`);
    return id;
  }),
);

export const rtIdOption = unlessBlank(types.rtId);

/** An option of newer adapters that the repository's public API has nothing for. */
export const dotnetOnlyOption: OptionType<never> = {
  form: { kind: 'any' },
  read() {
    throw new Error(
      "the repository's API does not offer this. Leave this pipeline on a .NET adapter and chain to it with ToPipelineDataEvent@1",
    );
  },
};
export const DOTNET_ONLY = 'Only on .NET; refused here.';

const identityChoice = types.choice(['Caller', 'ServiceAccount', 'System']);
const identity: OptionType<string> = {
  form: identityChoice.form,
  read(yaml, context) {
    const written = identityChoice.read(yaml, context);
    if (written === 'Caller')
      context.problems.add(
        'warning',
        yaml.place,
        "This host asks the repository with its own permissions, not with the caller's",
      );
    return written;
  },
};

export const IdentityOption = (): PropertyDecorator =>
  Option(
    identity,
    "`ServiceAccount` uses the pipeline's service account configuration, if it has one. Otherwise the host's token is used.",
  );
export const TypeOption = (): PropertyDecorator =>
  Option(ckIdOption, 'The type of the entities, such as `Farm/Pump`. Wins over `ckTypeIdPath`.');
export const TypePathOption = (): PropertyDecorator => Option(optionalValuePath, 'Where to read the type.');

export class IgnoredPathOptions extends TargetOptions {
  @Option(types.text, 'Ignored by this node.')
  path?: string;
}

export type Reader<T> = (context: DataContext) => T;

/** Reads the option `name` or else the document at `namePath`. One of them must be written, and give a value. */
export function eitherOption<T extends string>(
  scope: NodeScope,
  options: object,
  name: string,
  codec: Codec<T>,
): Reader<T> {
  const { [name]: literal, [`${name}Path`]: path } = options as Record<string, unknown>;
  if (literal) return () => literal as T;
  if (!path) scope.error(`The option '${name}' or '${name}Path' is required`);
  return (context) => {
    const value = readAs(codec, context, path as Path);
    if (value) return value;
    throw notSet(path as Path, value ?? context.read(path as Path));
  };
}

export function ckTypeIdOf(
  scope: NodeScope,
  options: { ckTypeId?: string; ckTypeIdPath?: Path },
): Reader<string> {
  return eitherOption(scope, options, 'ckTypeId', ckIdCodec);
}

/** Every match. Unlike `select` it also looks beyond a loop's round, as these nodes do in OctoMesh. */
export function matchesOf(context: DataContext, path: Path): Json[] {
  const matches = path.isDefinite ? [] : context.select(path);
  if (matches.length > 0) return matches;
  const first = context.read(path);
  return first === undefined ? [] : [first];
}

/** The ids that the matches of `path` are, or hold as arrays. Empty ones are dropped. */
export function idsAt(context: DataContext, path: Path): string[] {
  const matches = matchesOf(context, path);
  if (matches.length === 0 || matches[0] === null) throw notSet(path, matches[0]);
  return matches
    .flatMap((match) => (match instanceof JsonArray ? match.items : [match]))
    .flatMap((item) => {
      const id = rtIdCodec.fromJson(realIdsIn(item, context.run));
      if (id === undefined) throw wrongType(path, item, rtIdCodec.expected);
      return id || [];
    });
}

/** Where a lookup says what it found, for `CreateUpdateInfo@1` to read. */
export class LookupOptions extends NodeOptions {
  @TypeOption() ckTypeId?: string;
  @TypePathOption() ckTypeIdPath?: Path;

  @Option(types.targetPath, "Where the entity's id goes, or a provisional one if there is no such entity.")
  rtIdTargetPath = new TargetPath('$.rtId');

  @Option(types.targetPath, 'Where its type goes.')
  ckTypeIdTargetPath = new TargetPath('$.ckTypeId');

  @Option(types.targetPath, 'Where 1 (update) goes if the entity exists, and otherwise 0 (insert).')
  modOperationPath = new TargetPath('$.modOperation');

  @IdentityOption() identity?: string;
}
