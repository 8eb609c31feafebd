import {
  DataError,
  type Json,
  JsonArray,
  JsonNumber,
  JsonObject,
  stringifyJson,
} from '@dataflow-host/pipeline';
import type { TimeZone } from '../values';
import { baseOf, type DataType } from './catalog';
import { intervalInput, TIME_INPUTS } from './time-input';

/** Turns a value into what the server is sent for it. Throws `DataError` if the server could misread it. */
export type ValueInput = (value: Json) => Json;

const INTEGER_TYPES = ['int2', 'int4', 'int8'];
const ZERO_FRACTION = /(?<=\d)\.0+$/;
/** With the `u` flag, only a surrogate without its partner matches. */
const NOT_STORABLE = /[\0\ud800-\udfff]/u;
/** An item or a bound in the text form of an array or a range. */
const LITERAL_PART = /[^\s{}[\](),"][^{}[\](),"]*/g;

export const isJsonType = (type: DataType): boolean => /^jsonb?$/.test(baseOf(type).name);

/** The input of a column or a parameter. The value for a JSON type becomes its JSON text. */
export function inputFor(type: DataType, timeZone: TimeZone | undefined): ValueInput {
  return unlessEmpty(type, isJsonType(type) ? stringifyJson : inputOfValue(baseOf(type), timeZone));
}

/** An empty cell is NULL, unless the type is text. */
function unlessEmpty(type: DataType, input: ValueInput): ValueInput {
  const isText = type.category === 'S';
  const checksText = !isJsonType(type);
  return (value) => {
    if (typeof value !== 'string') return value === null ? null : input(value);
    if (!isText && value.trim() === '') return null;
    if (checksText && NOT_STORABLE.test(value))
      throw new DataError('ROW_REJECTED', 'PostgreSQL cannot store a NUL character or half a surrogate pair');
    return input(value);
  };
}

function inputOfValue(type: DataType, timeZone: TimeZone | undefined): ValueInput {
  const inputOfPart = (part: DataType): ValueInput => unlessEmpty(part, inputOfValue(baseOf(part), timeZone));
  if (type.element) return listInput(inputOfPart(type.element), type.element);
  if (type.fields) {
    const inputs = new Map([...type.fields].map(([name, field]) => [name, inputOfPart(field)]));
    return compositeInput(inputs, type);
  }
  const timeInput = type.category === 'D' && TIME_INPUTS[type.name];
  if (timeInput) return (value) => timeInput(value, timeZone);
  if (type.name === 'interval') return intervalInput;
  if (INTEGER_TYPES.includes(type.name)) return integerInput;
  return (value) => (value instanceof JsonArray && !isJsonType(type) ? stringifyJson(value) : value);
}

/** A double that is whole is written as `6.0`, which the server would refuse. */
function integerInput(value: Json): Json {
  const text = value instanceof JsonNumber ? value.text : value;
  return typeof text === 'string' && text.includes('.') ? text.replace(ZERO_FRACTION, '') : value;
}

function listInput(itemInput: ValueInput, itemType: DataType): ValueInput {
  const inputOfItem: ValueInput = (item) => (item instanceof JsonArray ? input(item) : itemInput(item));
  const input: ValueInput = (value) => {
    if (value instanceof JsonArray) return JsonArray.of(value.items.map(inputOfItem));
    if (typeof value !== 'string' || !holdsTimes(itemType)) return value;
    return value.replace(LITERAL_PART, (part) =>
      /^(?:null|empty)\s*$/i.test(part) ? part : (itemInput(part) as string),
    );
  };
  return input;
}

function compositeInput(inputs: Map<string, ValueInput>, type: DataType): ValueInput {
  return (value) => {
    if (!(value instanceof JsonObject)) {
      if (holdsTimes(type)) throw new DataError('ROW_REJECTED', `Expected an object for a ${type.name}`);
      return value;
    }
    const members = value.entries().map(([name, member]) => {
      const input = inputs.get(name);
      if (!input) throw new DataError('ROW_DOES_NOT_FIT', `The type ${type.name} has no field '${name}'`);
      return input(member);
    });
    return JsonObject.ofShape(value.shape, members);
  };
}

function holdsTimes(type: DataType): boolean {
  const { category, element, fields } = baseOf(type);
  return category === 'D' || [...(element ? [element] : []), ...(fields?.values() ?? [])].some(holdsTimes);
}

/** The text that the server reads a single value from. */
export function inputText(value: NonNullable<Json>): string {
  if (typeof value === 'string') return value;
  return value instanceof JsonNumber ? value.text : stringifyJson(value);
}

/** The same for a parameter, where an array needs the server's own notation. */
export function parameterText(value: Json): string | null {
  if (!(value instanceof JsonArray)) return value === null ? null : inputText(value);
  const items = value.items.map((item) => {
    const text = parameterText(item);
    return text === null || item instanceof JsonArray
      ? (text ?? 'NULL')
      : `"${text.replace(/["\\]/g, '\\$&')}"`;
  });
  return `{${items.join(',')}}`;
}
