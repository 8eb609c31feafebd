import { capitalized, type CkAttribute, type CkType } from '@dataflow-host/octomesh';
import {
  type DataContext,
  DataError,
  describeJson,
  isContainer,
  type Json,
  JsonArray,
  JsonObject,
  Option,
  type Path,
  types,
} from '@dataflow-host/pipeline';
import { notSet, parseIsoDate, realIdsIn, unlessBlank, wrongType } from '../values';
import type { EntityQuery, Filter } from './access/repository';
import { inUtc } from './access/read-answer';
import { attributesAlong, attributeValue, type Origin } from './documents/attribute-values';
import { matchesOf } from './options';

/** In the order of their numbers. */
const OPERATORS = [
  'Equals',
  'NotEquals',
  'LessThan',
  'LessEqualThan',
  'GreaterThan',
  'GreaterEqualThan',
  'In',
  'NotIn',
  'Like',
  'MatchRegEx',
  'AnyEq',
] as const;
type Operator = (typeof OPERATORS)[number];

const SYSTEM_FIELDS = [
  'RtId',
  'CkTypeId',
  'RtWellKnownName',
  'RtCreationDateTime',
  'RtChangedDateTime',
  'RtVersion',
];
/** The repository runs such a text as a formula, or splits it into a list. */
const SPECIAL_TEXT = /^\s*@|^\s*\[.*\]\s*$/s;
/** Items of a list are taken as they are. */
const AS_LIST: Partial<Record<Operator, Operator>> = {
  Equals: 'In',
  NotEquals: 'NotIn',
  In: 'In',
  NotIn: 'NotIn',
};

class FieldFilter {
  @Option(types.text, 'An attribute, such as `name` or `place.zip`, or a field such as `RtWellKnownName`.', {
    required: true,
  })
  attributePath!: string;

  @Option(
    types.choice(OPERATORS),
    '`Like` takes `*` for any text and ignores letter case. `AnyEq` looks for an item of an array.',
  )
  operator: Operator = 'Equals';

  @Option(types.freeValue, 'The value, or a list of them. Wins over `comparisonValuePath`.')
  comparisonValue?: Json;

  @Option(
    unlessBlank(types.path),
    'Where to read the value. Several matches are a list. If there is none, `Equals` selects the entities that lack the attribute.',
  )
  comparisonValuePath?: Path;
}

class SortOrder {
  @Option(types.text, 'The attribute.', { required: true })
  attributeName!: string;

  @Option(types.choice(['Default', 'Ascending', 'Descending']), 'The direction.')
  sortOrder = 'Default';
}

export const FiltersOption = (): PropertyDecorator =>
  Option(types.listOf(types.nested(FieldFilter)), 'Conditions that must all hold.');
export const SortOption = (): PropertyDecorator =>
  Option(types.listOf(types.nested(SortOrder)), 'The order. Without it, the order is undefined.');

export interface SelectionOptions {
  readonly fieldFilters: readonly FieldFilter[];
  readonly sortOrders?: readonly SortOrder[];
}

/** Checks each name against the model, and reads the values to compare with. */
export function selectionOf(
  { fieldFilters, sortOrders = [] }: SelectionOptions,
  type: CkType,
  context: DataContext,
): EntityQuery {
  for (const { attributeName } of sortOrders) attributeAt(type, attributeName);
  return {
    ckTypeId: type.id,
    filters: fieldFilters.map((filter) => filterOf(filter, type, context)),
    sortOrders,
  };
}

function attributeAt(type: CkType, path: string): CkAttribute | undefined {
  return SYSTEM_FIELDS.includes(capitalized(path)) ? undefined : attributesAlong(type, path).at(-1);
}

function filterOf(written: FieldFilter, type: CkType, context: DataContext): Filter {
  const { attributePath, comparisonValue: literal } = written;
  const attribute = attributeAt(type, attributePath);
  const path = literal === undefined ? written.comparisonValuePath : undefined;
  let { operator } = written;
  let value = path ? valueAt(context, path, operator) : (literal ?? null);

  if (path && typeof value === 'string' && SPECIAL_TEXT.test(value)) {
    if (!AS_LIST[operator])
      throw new DataError(
        'WRONG_TYPE',
        `The repository would take ${describeJson(value)} at '${path.text}' for a formula or a list`,
      );
    [operator, value] = [AS_LIST[operator]!, JsonArray.of([value])];
  } else if (AS_LIST[operator] === operator && typeof value !== 'string' && !(value instanceof JsonArray)) {
    value = JsonArray.of(value === null ? [] : [value]);
  }
  const origin = path ? 'document' : 'pipeline';
  const isPattern = operator === 'Like' || operator === 'MatchRegEx';
  return {
    attributePath,
    operator: operator.replace(/(?<=.)[A-Z]/g, '_$&').toUpperCase(),
    comparisonValue: isPattern || !attribute ? value : comparable(attribute, value, origin),
  };
}

function valueAt(context: DataContext, path: Path, operator: Operator): Json {
  const matches = matchesOf(context, path);
  const value = matches.length > 1 ? JsonArray.of(matches) : (matches[0] ?? null);
  if (value instanceof JsonObject || (value instanceof JsonArray && value.items.some(isContainer)))
    throw wrongType(path, value, 'a single value or a list of them');
  if (value === null && !AS_LIST[operator]) throw notSet(path, matches[0]);
  return realIdsIn(value, context.run);
}

/** The repository converts a single value to the attribute's type, but not the items of a list. */
function comparable(attribute: CkAttribute, value: Json, origin: Origin, isItem = false): Json {
  if (value instanceof JsonArray)
    return JsonArray.of(value.items.map((item) => comparable(attribute, item, origin, true)));
  const { valueType } = attribute;
  if (valueType === 'DateTime') return inUtc(value);
  // It must meet the text that CreateUpdateInfo@1 stores for it.
  const isDateAsText =
    valueType === 'String' && typeof value === 'string' && parseIsoDate(value) !== undefined;
  const isConverted =
    isDateAsText || (isItem && ['String', 'Int', 'Int64', 'Double', 'Boolean'].includes(valueType));
  return isConverted ? attributeValue(attribute, value, origin) : value;
}
