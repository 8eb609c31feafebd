import {
  DataError,
  describeJson,
  fromPlain,
  type Json,
  JsonNumber,
  JsonObject,
  type Run,
  toPlain,
} from '@dataflow-host/pipeline';
import type Ajv from 'ajv/dist/2020';
import type { ErrorObject, Options, Schema } from 'ajv/dist/2020';
import type addFormats from 'ajv-formats';
import { schemaPattern } from './schema-pattern';
import { uniqueItems } from './unique-items';

/** Says what is wrong with a field's value, if anything. */
export interface FieldRule {
  (value: Json, run: Run): string | undefined;
  /** Only whether a plain value passes. Absent for a rule with a pattern, whose time is a run's to watch. */
  readonly accepts?: (value: unknown) => boolean;
  /** Of numbers it asks at most that they lie between limits. */
  readonly isRange?: boolean;
}

const MOST_COMPLAINTS = 10;

/** JSON Schema lets the text "-5" pass `minimum: 0`, which nobody who writes that rule wants. */
const IMPLIED_TYPES = {
  number: ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum', 'multipleOf'],
  string: ['pattern', 'minLength', 'maxLength'],
};

const RANGE_KEYWORDS = ['type', 'minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum'];

const AJV_OPTIONS: Options = {
  allErrors: true,
  verbose: true,
  ownProperties: true,
  multipleOfPrecision: 9,
  strictTypes: false,
  strictTuples: false,
  allowMatchingProperties: true,
  // Compiling already refuses unknown keywords and wrong values; the meta-schema would slow the start.
  meta: false,
  validateSchema: false,
};

/** Throws if `schema` is no sound JSON Schema (draft 2020-12). */
export function compileRule(field: string, schema: Json): FieldRule {
  if (!(schema instanceof JsonObject) && typeof schema !== 'boolean') {
    throw new Error(`expected a JSON Schema such as { minimum: 0 }, but found ${describeJson(schema)}`);
  }
  // Ajv hands a pattern nothing but the text.
  let current: Run | undefined;
  let hasPattern = false;
  const regExp = (pattern: string) => {
    hasPattern = true;
    const guarded = schemaPattern(pattern);
    return { test: (text: string) => guarded.test(text, current!), toString: () => pattern };
  };
  const ajv = newAjv({ ...AJV_OPTIONS, code: { regExp: Object.assign(regExp, { code: 'schemaPattern' }) } });
  const validate = ajv.compile(withTypes(toPlain(schema) as Schema));
  if ('$async' in validate) throw new Error('$async is not supported');
  // Ajv would make these anew for each value.
  const context = { dynamicAnchors: {} } as Parameters<typeof validate>[1];
  const rule: FieldRule = (value, run) => {
    current = run;
    try {
      if (validate(value instanceof JsonNumber ? value.value : toPlain(value), context)) return undefined;
    } catch (error) {
      if (!(error instanceof DataError) || error.code !== 'PATTERN_TOO_SLOW') throw error;
      return `${field}: ${error.message}`;
    } finally {
      current = undefined;
    }
    const errors = validate.errors!.slice(0, MOST_COMPLAINTS);
    return errors.map((error) => complaint(field, error, value)).join('; ');
  };
  if (hasPattern) return rule;
  return Object.assign(rule, {
    accepts: (value: unknown) => validate(value, context),
    isRange: isRange(schema),
  });
}

function isRange(schema: JsonObject | boolean): boolean {
  if (typeof schema === 'boolean' || !schema.keys.every((key) => RANGE_KEYWORDS.includes(key))) return false;
  return ![toPlain(schema.get('type') ?? null)].flat().includes('integer');
}

function newAjv(options: Options): Ajv {
  /* eslint-disable @typescript-eslint/no-require-imports -- loaded only when used, yet rules compile synchronously */
  const ajv = new (require('ajv/dist/2020') as typeof Ajv)(options);
  ajv.removeKeyword('uniqueItems').addKeyword(uniqueItems);
  return (require('ajv-formats') as typeof addFormats)(ajv);
  /* eslint-enable @typescript-eslint/no-require-imports */
}

function withTypes(schema: Schema): Schema {
  if (typeof schema === 'boolean') return schema;
  // YAML reads the unquoted type `null` as no value.
  if ('type' in schema) return { ...schema, type: [schema.type].flat().map(String) };
  const implied = Object.entries(IMPLIED_TYPES)
    .filter(([, keywords]) => keywords.some((keyword) => keyword in schema))
    .map(([type]) => type);
  return implied.length > 0 ? { ...schema, type: [...implied, 'null'] } : schema;
}

function complaint(field: string, error: ErrorObject, value: Json): string {
  const { instancePath, keyword, params, message } = error;
  const subject = field + instancePath;
  if (keyword === 'required') return `${subject} ${message}`;
  if (keyword === 'additionalProperties') return `${subject} must not have '${params.additionalProperty}'`;
  let demand = message;
  if (keyword === 'enum') demand = `must be one of ${JSON.stringify(params.allowedValues)}`;
  if (keyword === 'const') demand = `must be ${JSON.stringify(params.allowedValue)}`;
  if (keyword === 'type') demand = `must be of type ${[params.type].flat().join(' or ')}`;
  return `${subject} ${demand}, but is ${describeJson(instancePath ? fromPlain(error.data) : value)}`;
}
