import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NodeCatalog } from '@dataflow-host/pipeline';
import { brokerOptions } from '../../apps/dataflow-host/src/cli/broker-settings';
import { createProgram } from '../../apps/dataflow-host/src/cli/program';
import { jsonSchema } from '../../apps/dataflow-host/src/schema/json-schema';
import { PROJECT_ROOT } from '../support';
import { application } from './application';
import { nodeReference } from './node-reference';
import { ADAPTER_VARIABLES, settingsReference } from './settings-reference';

// They would show as defaults.
for (const name of Object.keys(process.env))
  if (/^(DATAFLOW_|OCTO_|OTEL_)/i.test(name)) delete process.env[name];

it.each([
  ['nodes.md', nodeReference],
  ['settings.md', () => settingsReference(createProgram())],
  ['dataflow-host.schema.json', (catalog) => `${JSON.stringify(jsonSchema(catalog), null, 2)}\n`],
])("docs/%s is up to date; if not, run 'npm run docs'", async (name, generate) => {
  const file = join(PROJECT_ROOT, 'docs', name);
  const text = generate((await application).get(NodeCatalog));
  if (process.env.WRITE_DOCS) writeFileSync(file, text);
  expect(readFileSync(file, 'utf8')).toBe(text);
});

it.each(Object.keys(ADAPTER_VARIABLES))('OCTO_ADAPTER__%s has an effect, as listed', (name) => {
  process.env[`OCTO_ADAPTER__${name}`] = '4711';
  const settings = [createProgram().commands[0].opts(), brokerOptions({ instancePrefix: 'default' })];
  delete process.env[`OCTO_ADAPTER__${name}`];
  expect(JSON.stringify(settings)).toContain('4711');
});
