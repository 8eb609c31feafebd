import { DataflowFile } from '@dataflow-host/dataflow';
import {
  type NodeCatalog,
  type NodeDefinition,
  type OptionForm,
  type OptionsClass,
  PipelineFile,
} from '@dataflow-host/pipeline';
import { TestFile } from '../testing/test-file';
import { factsOf, type OptionFacts } from './option-facts';

type Schema = Record<string, unknown>;

const ref = (name: string): Schema => ({ $ref: `#/definitions/${name}` });
const hasAny = (...keys: string[]): Schema => ({ anyOf: keys.map((key) => ({ required: [key] })) });

/** A pattern for any of `words` in any letter case, since JSON Schema has no flag for that. */
function anyCase(words: readonly string[]): string {
  const caseless = (word: string): string =>
    word
      .replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')
      .replace(/[a-z]/gi, (letter) => `[${letter.toUpperCase()}${letter.toLowerCase()}]`);
  return words.map(caseless).join('|');
}

/** Blank text leaves many options unset. */
const whole = (pattern: string): string => `^\\s*(?:${pattern})?\\s*$`;

/** To the loader a scalar has no type of its own, so each kind also takes what an editor reads as another. */
const SCALARS = {
  text: { type: ['string', 'number', 'boolean', 'null'] },
  path: { type: ['string', 'number', 'boolean', 'null'] },
  integer: { type: ['integer', 'string', 'null'], pattern: whole('[+-]?(?:[0-9_:]+|0[xb][0-9a-fA-F_]+)') },
  number: { type: ['number', 'string', 'null'], pattern: whole('[+-]?[0-9.]+(?:[eE][+-]?[0-9]+)?') },
  boolean: {
    type: ['boolean', 'string', 'null'],
    pattern: whole(anyCase('true false yes no y n on off'.split(' '))),
  },
  duration: {
    type: ['string', 'integer', 'null'],
    pattern: whole('[0-9]+|(?:[0-9]+\\.)?[0-9]{1,2}:[0-9:.]+'),
  },
  any: {},
};

/** One schema for pipeline, DataFlow and test files. It accepts whatever the loader accepts. */
export function jsonSchema(catalog: NodeCatalog): Schema {
  const nodes = [...catalog.entries.values()]
    .map(({ definition }) => definition)
    .sort((a, b) => (a.type < b.type ? -1 : 1));
  const kinds: [Schema, Schema][] = [
    [hasAny('entities'), { description: "OctoMesh's ImportRt files have a schema of their own." }],
    [hasAny('tests'), ref('test')],
    [hasAny('pipelines', 'tenantId', 'rtId'), ref('dataflow')],
  ];
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'A pipeline, DataFlow or test file of dataflow-host',
    type: 'object',
    ...kinds.reduceRight((otherwise, [test, then]) => ({ if: test, then, else: otherwise }), ref('pipeline')),
    definitions: {
      pipeline: objectSchema(PipelineFile),
      dataflow: objectSchema(DataflowFile, true),
      test: objectSchema(TestFile),
      triggers: nodeList(nodes.filter(({ kind }) => kind === 'trigger')),
      transformations: nodeList(nodes.filter(({ kind }) => kind !== 'trigger')),
      ...Object.fromEntries(
        nodes.map(({ type, summary, options }) => [type, { description: summary, ...objectSchema(options) }]),
      ),
    },
  };
}

function nodeList(nodes: readonly NodeDefinition[]): Schema {
  const type = { enum: nodes.map(({ type }) => type), enumDescriptions: nodes.map(({ summary }) => summary) };
  const allOf = nodes.map(({ type }) => ({
    if: { required: ['type'], properties: { type: { const: type } } },
    then: ref(type),
  }));
  return {
    type: ['array', 'null'],
    items: { type: 'object', required: ['type'], properties: { type }, allOf },
  };
}

/** @param hasVariables Any scalar may be written as `${NAME}`. */
function objectSchema(optionsClass: OptionsClass, hasVariables = false): Schema {
  const facts = factsOf(optionsClass);
  const required = facts.filter((option) => option.required).map(({ name }) => name);
  return {
    type: ['object', 'null'],
    properties: Object.fromEntries(facts.map((option) => [option.name, optionSchema(option, hasVariables)])),
    ...(required.length > 0 && { required }),
    additionalProperties: false,
  };
}

function optionSchema(
  { type, description, defaultValue, limits }: OptionFacts,
  hasVariables: boolean,
): Schema {
  const own = { ...formSchema(type.form, hasVariables), ...limits };
  const schema =
    hasVariables && ('pattern' in own || type.form.kind === 'choice')
      ? { anyOf: [own, { type: 'string', pattern: '\\$\\{' }] }
      : own;
  // Draft 7 ignores whatever stands beside a reference.
  return { description, default: defaultValue, ...('$ref' in schema ? { allOf: [schema] } : schema) };
}

function formSchema(form: OptionForm, hasVariables: boolean): Schema {
  switch (form.kind) {
    case 'choice': {
      const pattern = whole(`${anyCase([...form.members, ...form.aliases])}|[0-9]+`);
      return { anyOf: [{ enum: form.members }, { type: ['string', 'integer', 'null'], pattern }] };
    }
    case 'list':
      return { type: ['array', 'null'], items: formSchema(form.of, hasVariables) };
    case 'map':
      return { type: ['object', 'null'], additionalProperties: formSchema(form.of, hasVariables) };
    case 'options':
      return objectSchema(form.of, hasVariables);
    case 'pipeline':
      return { if: { type: 'string' }, else: ref('pipeline') };
    case 'triggers':
    case 'transformations':
      return ref(form.kind);
    default:
      return { ...SCALARS[form.kind], ...(form.pattern && { pattern: form.pattern }) };
  }
}
