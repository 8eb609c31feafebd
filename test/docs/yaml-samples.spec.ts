import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_SETTINGS } from '@dataflow-host/dataflow';
import { formatProblem, NodeCatalog } from '@dataflow-host/pipeline';
import Ajv from 'ajv';
import { parse } from 'yaml';
import { jsonSchema } from '../../apps/dataflow-host/src/schema/json-schema';
import { validateFiles } from '../../apps/dataflow-host/src/validation/validate-files';
import { checkPipeline } from '../engine/run-pipeline';
import { PROJECT_ROOT, tempFolder } from '../support';
import { application } from './application';

const read = (file) => readFileSync(join(PROJECT_ROOT, file), 'utf8');
const filesIn = (folder, pattern) =>
  readdirSync(join(PROJECT_ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => pattern.test(name) && !name.includes('node_modules'))
    .map((name) => join(folder, name));

const pages = [
  ...readdirSync(PROJECT_ROOT).filter((name) => name === 'README.md'),
  ...filesIn('docs', /\.md$/),
];

/** A block whose first line is a comment such as `# orders.yaml` is that file for the others on its page. */
function blocksOf(page) {
  const text = read(page);
  return [...text.matchAll(/^( *)```yaml\b.*\n([^]*?)^ *```/gm)].map(({ 1: indent, 2: body, index }) => {
    const line = text.slice(0, index).split('\n').length;
    const yaml = body.replace(new RegExp(`^${indent}`, 'gm'), '');
    return {
      place: `${page}:${line}`,
      yaml,
      name: /^# ([\w./-]+\.ya?ml)\b/.exec(yaml)?.[1] ?? `line-${line}.yaml`,
    };
  });
}

/** A value that fits its name for each variable that has no default. */
function environmentFor(yaml) {
  const names = [...yaml.matchAll(/\$\{(\w+)\}/g)].map(([, name]) => name);
  return Object.fromEntries(names.map((name) => [name, /UR[LI]$/.test(name) ? 'https://example.test' : '1']));
}

let schemaErrors;
beforeAll(async () => {
  const validate = new Ajv({ strict: false }).compile(jsonSchema((await application).get(NodeCatalog)));
  schemaErrors = (yaml) =>
    validate(parse(yaml, { uniqueKeys: false, logLevel: 'error' })) ? [] : validate.errors;
});

async function expectValid(file, yaml, neighbours) {
  const settings = { ...DEFAULT_SETTINGS, environment: environmentFor(neighbours) };
  const { problems } = await validateFiles(await application, [file], settings);
  expect(problems.filter(({ severity }) => severity !== 'note').map(formatProblem)).toEqual([]);
  expect(schemaErrors(yaml)).toEqual([]);
}

describe('the YAML', () => {
  const blocks = pages.flatMap((page) => blocksOf(page).map((block, _, all) => ({ ...block, all })));
  it.each(blocks)('at $place is valid', async ({ name, yaml, all }) => {
    const folder = tempFolder({
      ...Object.fromEntries(all.map((other) => [other.name, other.yaml])),
      [name]: yaml,
    });
    await expectValid(join(folder, name), yaml, all.map((other) => other.yaml).join());
  });

  // Those three have nodes of their own, and run in test/package.
  const examples = filesIn('examples', /^(?!connector|embedded|plugin).*\.ya?ml$/);
  it.each(examples)('in %s is valid', (file) =>
    expectValid(join(PROJECT_ROOT, file), read(file), examples.map(read).join()),
  );
});

describe('the schema', () => {
  const node = (options) => `transformations: [{ ${options} }]`;
  const dataflow = (options) =>
    `{ rtId: 000000000000000000000001, pipelines: [{ rtId: 67e132d6477e78e980bbb601, ${options} }] }`;

  it('accepts every conformance case that loads', async () => {
    const lines = filesIn('test/conformance/cases', /\.jsonl$/).flatMap((file) =>
      read(file).trim().split('\n'),
    );
    const refused = [];
    for (const yaml of new Set(lines.map((line) => JSON.parse(line).pipeline))) {
      const { problems } = await checkPipeline(yaml);
      if (problems.errorCount === 0 && schemaErrors(yaml).length > 0)
        refused.push([yaml, schemaErrors(yaml)[0]]);
    }
    expect(lines.length).toBeGreaterThan(600);
    expect(refused).toEqual([]);
  });

  it.each([
    node('type: If@1, operator: notEQUALS, valueType: 2, description: 5'),
    node("type: For@1, count: '1_000', transformations: null"),
    node('type: ForEach@1, iterationPath: $.a, continueOnError: Yes'),
    dataflow("concurrency: '${N:-1}', events: '${STYLE}', definition: a.yaml"),
  ])('accepts %s', (yaml) => expect(schemaErrors(yaml)).toEqual([]));

  it.each([
    node('type: Iff@1'),
    node('type: FromPolling@1'),
    node('type: If@1, operator: Same'),
    node('type: If@1, transformations: [{ type: Group@1, nam: x }]'),
    node('type: For@1, count: -1'),
    node('type: For@1, count: many'),
    node('type: ToFile@1'),
    dataflow('concurrency: 10001'),
    dataflow('definition: { transformation: [] }'),
    '{ rtId: abc, pipelines: [] }',
    'tests: [{ name: a, expect: { outptu: 1 } }]',
  ])('refuses %s', (yaml) => expect(schemaErrors(yaml)).not.toEqual([]));
});
