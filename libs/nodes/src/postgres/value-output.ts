import { type Json, JsonArray, JsonNumber, parseJson } from '@dataflow-host/pipeline';
import { baseOf, type DataType } from './catalog';
import { utcClockOf } from './time-input';
import { isJsonType } from './value-input';

/** Turns the server's text for a value into JSON. It counts on the settings in `OUTPUT_SETTINGS`. */
export type ValueOutput = (text: string | null) => Json;

/** The server's text of an array, as nested arrays of its items' texts. */
export type ArrayParser = (text: string) => unknown;

export const OUTPUT_SETTINGS = {
  DateStyle: 'ISO',
  IntervalStyle: 'iso_8601',
  bytea_output: 'hex',
  extra_float_digits: '3',
};

const OUTPUTS: Readonly<Record<string, ((text: string) => Json) | undefined>> = {
  bool: (text) => text === 't',
  bytea: (text) => Buffer.from(text.slice(2), 'hex').toString('base64'),
  timestamp: (text) => text.replace(/(?<=\d) (?=\d)/, 'T'),
  timestamptz: (text) => {
    const clock = utcClockOf(text);
    return clock === undefined ? text : `${clock}Z`;
  },
};

export function outputFor(type: DataType, parseArray: ArrayParser): ValueOutput {
  const output = outputOfValue(baseOf(type), parseArray);
  return (text) => (text === null ? null : output(text));
}

function outputOfValue(type: DataType, parseArray: ArrayParser): (text: string) => Json {
  if (isJsonType(type)) return (text) => parseJson(text);
  // NaN and the infinities are no JSON numbers.
  if (type.category === 'N') return (text) => JsonNumber.parse(text) ?? text;
  if (type.category === 'A' && type.element) {
    const itemOutput = outputFor(type.element, parseArray);
    const convert = (item: unknown): Json =>
      Array.isArray(item) ? JsonArray.of(item.map(convert)) : itemOutput(item as string | null);
    return (text) => (text.endsWith('}') ? convert(parseArray(text)) : text);
  }
  return (Object.hasOwn(OUTPUTS, type.name) && OUTPUTS[type.name]) || ((text) => text);
}
