import { type Json, JsonArray, JsonNumber, JsonObject, stringifyJson } from '@dataflow-host/pipeline';

const LONG_LIMIT = 2n ** 63n;
/** A double keeps every number of this many digits. */
const SAFE_DIGITS = 15;

/** A field's place in its record. The records of a batch share one tree of these, and so the text made for it. */
export class FieldPath {
  /** The JSON text that ends a field at this place. */
  readonly ending: string;
  private children?: Map<string | number, FieldPath>;

  constructor(
    private readonly single = '',
    private readonly double = '',
  ) {
    this.ending = [',"sqpath":', JSON.stringify(single), ',"dqpath":', JSON.stringify(double), '}'].join('');
  }

  child(step: string | number): FieldPath {
    let child = (this.children ??= new Map()).get(step) as FieldPath | undefined;
    if (!child) {
      child = new FieldPath(this.single + segment(step, "'"), this.double + segment(step, '"'));
      this.children.set(step, child);
    }
    return child;
  }
}

/** As Data Collector escapes names: the enclosing quote gets two backslashes, the other quote one. */
function segment(step: string | number, quote: string): string {
  if (typeof step === 'number') return `[${step}]`;
  if (!/\W/.test(step)) return `/${step}`;
  return `/${quote}${step.replace(/[\\'"]/g, (char) => (char === quote ? '\\\\' : '\\') + char)}${quote}`;
}

/** A value as a typed field of Data Collector's, in JSON text. */
export function encodeField(value: Json, path: FieldPath): string {
  if (value instanceof JsonNumber)
    return `{"type":"${numberType(value)}","value":"${value.text}"${path.ending}`;
  if (value instanceof JsonObject) return encodeList('LIST_MAP', value.values, path, value.keys);
  if (value instanceof JsonArray) return encodeList('LIST', value.items, path);
  const start = typeof value === 'boolean' ? '{"type":"BOOLEAN","value":' : '{"type":"STRING","value":';
  return start + stringifyJson(value) + path.ending;
}

function encodeList(
  type: string,
  members: readonly Json[],
  path: FieldPath,
  keys?: readonly string[],
): string {
  let text = `{"type":"${type}","value":[`;
  for (let slot = 0; slot < members.length; slot++) {
    text += (slot > 0 ? ',' : '') + encodeField(members[slot]!, path.child(keys ? keys[slot]! : slot));
  }
  return `${text}]${path.ending}`;
}

/** The narrowest of three types that loses nothing. */
function numberType(number: JsonNumber): string {
  const { text } = number;
  if (/^-?\d+$/.test(text)) {
    const fits =
      text.length <= SAFE_DIGITS ||
      (text.length <= 20 && BigInt(text) >= -LONG_LIMIT && BigInt(text) < LONG_LIMIT);
    return fits ? 'LONG' : 'DECIMAL';
  }
  if (text.length <= SAFE_DIGITS && !/e/i.test(text)) return 'DOUBLE';
  const digitsOf = (written: string): string =>
    /[1-9](?:\d*[1-9])?/.exec(written.replace(/\.|e.*/gi, ''))?.[0] ?? '';
  return digitsOf(text) === digitsOf(`${number.value}`) ? 'DOUBLE' : 'DECIMAL';
}
