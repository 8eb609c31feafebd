import { type Json, JsonArray, JsonNumber, JsonObject, type Shape } from '@dataflow-host/pipeline';

const NOT_FINITE = /^(?:NaN|-?Infinity)$/;

interface Field {
  readonly type?: unknown;
  readonly value?: unknown;
  readonly sqpath?: unknown;
}

/** Turns the typed fields of one batch into values. */
export class FieldDecoder {
  /** By depth. Most records have the fields of the one before. */
  private readonly lastSeen: { paths: unknown[]; shape: Shape }[] = [];

  /** Throws if the field is unsound, or if it holds containers more than `levels` deep. */
  decode(field: Field | null | undefined, levels: number): Json {
    const { type, value } = field ?? {};
    if (value === null) return null;
    switch (type) {
      case 'STRING':
      case 'CHAR':
      case 'ZONED_DATETIME':
      case 'BYTE_ARRAY':
        if (typeof value === 'string') return value;
        break;
      case 'DOUBLE':
      case 'FLOAT':
      case 'DECIMAL':
      case 'LONG':
      case 'INTEGER':
      case 'SHORT':
      case 'BYTE': {
        if (Number.isSafeInteger(value)) return JsonNumber.integer(value as number);
        if (typeof value !== 'string') break;
        const number = JsonNumber.parse(value);
        if (number) return number;
        if (NOT_FINITE.test(value)) return value;
        break;
      }
      case 'BOOLEAN':
        if (typeof value === 'boolean') return value;
        break;
      case 'DATE':
      case 'DATETIME':
      case 'TIME': {
        const time = isoTime(value);
        if (time) return time;
        break;
      }
      case 'LIST':
        if (Array.isArray(value)) return JsonArray.of(this.members(value as Field[], levels));
        break;
      case 'LIST_MAP':
        if (Array.isArray(value)) return this.listMap(value as Field[], levels);
        break;
      case 'MAP':
        if (typeof value !== 'object' || Array.isArray(value)) break;
        return objectOf(Object.keys(value), this.members(Object.values(value) as Field[], levels));
    }
    const text = (part: unknown): string => (typeof part === 'string' ? part : '');
    throw new Error(`The field '${text(field?.sqpath)}' is not a readable value of type '${text(type)}'`);
  }

  private members(fields: Field[], levels: number): Json[] {
    if (levels === 0) throw new Error('The record is nested too deeply');
    return fields.map((field) => this.decode(field, levels - 1));
  }

  private listMap(fields: Field[], levels: number): JsonObject {
    const values = this.members(fields, levels);
    const last = this.lastSeen[levels];
    if (
      last?.paths.length === fields.length &&
      fields.every(({ sqpath }, slot) => sqpath === last.paths[slot])
    ) {
      return JsonObject.ofShape(last.shape, values);
    }
    const paths = fields.map(({ sqpath }) => sqpath);
    const object = objectOf(paths.map(lastName), values);
    if (object.keys.length < paths.length) throw new Error('Two fields of a LIST_MAP have the same name');
    this.lastSeen[levels] = { paths, shape: object.shape };
    return object;
  }
}

/** Milliseconds since 1970 as ISO text. */
export function isoTime(milliseconds: unknown): string | undefined {
  return (typeof milliseconds === 'number' && new Date(milliseconds).toJSON()) || undefined;
}

function objectOf(keys: string[], values: Json[]): JsonObject {
  return JsonObject.fromEntries(keys.map((key, slot) => [key, values[slot]!]));
}

function lastName(path: unknown): string {
  if (typeof path !== 'string') throw new Error('A field of a LIST_MAP has no sqpath');
  if (!path.endsWith("'")) return path.slice(path.lastIndexOf('/') + 1);
  // Within a name a quote follows a backslash, so only the start of a name, or its very end, reads /'.
  const escaped = path.slice(path.lastIndexOf("/'", path.length - 3) + 2, -1);
  return escaped.replace(/\\\\'|\\[\\"]/g, (escape) => escape.at(-1)!);
}
