import { randomUUID } from 'node:crypto';
import type { CkAttribute, CkType } from '@dataflow-host/octomesh';
import {
  type DataContext,
  DataError,
  isContainer,
  type Json,
  JsonNumber,
  JsonObject,
  needed,
  type NodeScope,
  Option,
  type Path,
  PipelineNode,
  placeOf,
  type Step,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import {
  codecs,
  DateTime,
  dotnetJson,
  notSet,
  optionalValuePath,
  readAs,
  SECONDS_PER_DAY,
  unlessBlank,
  VALUE_TYPES,
  type ValueType,
  ValueTypeOption,
  writerFor,
} from '../values';
import { Repositories } from './access/repositories';
import { attributesAlong, attributeValue, type Origin } from './documents/attribute-values';
import { entityOf, memberNamed, recordOf } from './documents/entity';
import { provisionalId, rtIdCodec } from './documents/ids';
import { entityUpdateJson, UPDATE_KINDS, type UpdateKind, updateKindCodec } from './documents/updates';
import { NewEntities } from './new-entities';
import {
  ckTypeIdOf,
  DOTNET_ONLY,
  dotnetOnlyOption,
  eitherOption,
  IgnoredPathOptions,
  matchesOf,
  type Reader,
  rtIdOption,
  TypeOption,
  TypePathOption,
} from './options';

/** By name in lower case. */
const EXPRESSIONS = new Map<string, () => Json>([
  ['now', () => DateTime.now().toString()],
  ['utcnow', () => DateTime.now().toString()],
  ['today', () => DateTime.at(DateTime.now().days * SECONDS_PER_DAY, 0, 'Z')!.toString()],
  ['newguid', () => randomUUID()],
  ['epoch', () => JsonNumber.integer(DateTime.now().seconds)],
  ['epochms', () => JsonNumber.integer(Date.now())],
]);

class AttributeUpdate {
  @Option(types.text, 'The attribute. Dots lead into records, as in `place.zip`.', { required: true })
  attributeName!: string;

  @ValueTypeOption(
    VALUE_TYPES,
    "The model's type decides the conversion, not this one. With `String`, an object or an array becomes JSON text.",
  )
  attributeValueType?: ValueType;

  @Option(
    types.freeValue,
    'A fixed value, or one of `=now()`, `=today()`, `=newGuid()`, `=epoch()` and `=epochMs()`.',
  )
  value?: Json;

  @Option(
    unlessBlank(types.path),
    'Where to read the value. Wins over `value`. Null sets null, and a missing value leaves the attribute out.',
  )
  valuePath?: Path;
}

class CreateUpdateInfoOptions extends IgnoredPathOptions {
  @Option(
    unlessBlank(types.choice(UPDATE_KINDS)),
    'What is to happen to the entity. Wins over `updateKindPath`.',
  )
  updateKind?: UpdateKind;

  @Option(optionalValuePath, 'Where to read that, as the lookups write it at `modOperationPath`.')
  updateKindPath?: Path;

  @TypeOption() ckTypeId?: string;
  @TypePathOption() ckTypeIdPath?: Path;

  @Option(rtIdOption, "The entity's id, which `Update` and `Delete` need. Wins over `rtIdPath`.")
  rtId?: string;

  @Option(optionalValuePath, 'Where to read the id.')
  rtIdPath?: Path;

  @Option(types.boolean, 'Make a provisional id if `rtIdPath` is set and finds nothing.')
  generateRtId = false;

  @Option(optionalValuePath, "Where to read the entity's well-known name.")
  rtWellKnownNamePath?: Path;

  @Option(
    optionalValuePath,
    'Where to read the time that `FilterLatestUpdateInfo@1` goes by. The default is now.',
  )
  timestampPath?: Path;

  @Option(
    types.listOf(types.nested(AttributeUpdate)),
    'The attributes to set. If none has a value, nothing is written.',
  )
  attributeUpdates: AttributeUpdate[] = [];

  @Option(dotnetOnlyOption, DOTNET_ONLY) recordArrayItemUpdates?: never;
}

type Scope = NodeScope<CreateUpdateInfoOptions>;

interface Setter {
  readonly name: string;
  readonly origin: Origin;
  readonly read: Reader<Json | undefined>;
}

@PipelineNode({
  type: 'CreateUpdateInfo@1',
  summary:
    "Writes the update of one entity, for `ApplyChanges@2` to store. Values are converted to the types in the repository's model. " +
    '[The asset repository](repository.md) shows these nodes together.',
  options: CreateUpdateInfoOptions,
})
export class CreateUpdateInfoNode implements Transformation<CreateUpdateInfoOptions> {
  constructor(private readonly repositories: Repositories) {}

  compile(options: CreateUpdateInfoOptions, scope: Scope): Step {
    const { rtWellKnownNamePath: namePath, timestampPath } = options;
    const repositoryOf = this.repositories.of(scope);
    const kindOf = eitherOption(scope, options, 'updateKind', updateKindCodec);
    const typeIdOf = ckTypeIdOf(scope, options);
    const idOf = compileId(options, scope);
    const setters = options.attributeUpdates.map((entry) => compileSetter(entry, scope));
    const write = writerFor(options, scope);
    if (options.generateRtId && options.updateKind === 'Insert')
      NewEntities.of(scope).noteId(options.targetPath, 'RtId');

    return (context) => {
      const [kind, ckTypeId] = [kindOf(context), typeIdOf(context)];
      const rtId = idOf(context, kind);
      if (kind === 'Delete') return write(context, entityUpdateJson({ kind, ckTypeId, rtId }));

      const build = (type: CkType): void => {
        const attributes = attributesBy(setters, type, context);
        if (!attributes) return;
        const time = (timestampPath && readAs(codecs.DateTime, context, timestampPath)) ?? DateTime.now();
        const members: Partial<Record<string, Json>> = {
          RtId: kind === 'Insert' ? rtId : undefined,
          RtChangedDateTime: DateTime.at(time.seconds, time.ticks, 'Z')!.toString(),
          CkTypeId: ckTypeId,
          RtWellKnownName: namePath && readAs(codecs.String, context, namePath),
          Attributes: attributes,
        };
        write(context, entityUpdateJson({ kind, ckTypeId, rtId, entity: entityOf((key) => members[key]) }));
      };
      const type = repositoryOf(context).type(ckTypeId, context);
      return type instanceof Promise ? type.then(build) : build(type);
    };
  }
}

function compileId(
  { rtId, rtIdPath, generateRtId }: CreateUpdateInfoOptions,
  scope: Scope,
): (context: DataContext, kind: UpdateKind) => string | undefined {
  if (generateRtId && !rtIdPath && !rtId)
    scope.warn("'generateRtId' makes an id only if 'rtIdPath' is set too", 'generateRtId');
  return (context, kind) => {
    const id = rtId || (rtIdPath && readAs(rtIdCodec, context, rtIdPath));
    if (id !== undefined) return id;
    if (kind === 'Insert') return rtIdPath && generateRtId ? provisionalId() : undefined;
    throw notSet(needed(rtIdPath, 'rtId'));
  };
}

function compileSetter(entry: AttributeUpdate, scope: Scope): Setter {
  const { attributeName: name, attributeValueType, value, valuePath } = entry;
  if (!attributeValueType)
    scope.noteForDotnet('A .NET adapter skips an entry without attributeValueType', placeOf(entry));
  if (valuePath) {
    const read: Setter['read'] = (context) => {
      const match = matchesOf(context, valuePath).at(-1);
      return attributeValueType === 'String' && isContainer(match) ? dotnetJson(match) : match;
    };
    return { name, origin: 'document', read };
  }
  if (typeof value !== 'string' || !value.startsWith('='))
    return { name, origin: 'pipeline', read: () => value };
  const evaluate = EXPRESSIONS.get(value.slice(1).trim().replace(/\(\)$/, '').toLowerCase());
  if (!evaluate)
    scope.error(
      `'${value}' is none of =now(), =today(), =newGuid(), =epoch() and =epochMs()`,
      placeOf(entry, 'value'),
    );
  return { name, origin: 'document', read: evaluate! };
}

/** Undefined if no entry has a value. */
function attributesBy(
  setters: readonly Setter[],
  type: CkType,
  context: DataContext,
): JsonObject | undefined {
  let attributes: JsonObject | undefined;
  for (const { name, origin, read } of setters) {
    const value = read(context);
    if (value === undefined) continue;
    const along = attributesAlong(type, name);
    attributes = withValue(
      attributes ?? JsonObject.empty,
      along,
      attributeValue(along.at(-1)!, value, origin),
    );
  }
  return attributes;
}

/** Creates the records on the way, except for a null. */
function withValue(attributes: JsonObject, [first, ...inner]: CkAttribute[], value: Json): JsonObject {
  const { name, record, valueType } = first!;
  if (inner.length === 0) return attributes.with(name, value);
  if (valueType !== 'Record')
    throw new DataError(
      'WRONG_TYPE',
      `The attribute ${name} is an array of records, which is set as a whole`,
    );
  const members = memberNamed(attributes.get(name), 'Attributes') as JsonObject | undefined;
  if (!members && value === null) return attributes;
  return attributes.with(name, recordOf(record!.id, withValue(members ?? JsonObject.empty, inner, value)));
}
