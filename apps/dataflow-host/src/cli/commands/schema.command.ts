import { NodeCatalog } from '@dataflow-host/pipeline';
import type { Command } from 'commander';
import { withLogging } from '../log-flags';
import { jsonSchema } from '../../schema/json-schema';
import { createApplication } from '../application';
import { print } from '../output';

export function schemaCommand(program: Command): void {
  const command = program
    .command('schema')
    .description('print the JSON Schema of pipeline, DataFlow and test files, for editors');
  withLogging(command, 'text').action(async () => {
    const catalog = (await createApplication()).get(NodeCatalog);
    print(JSON.stringify(jsonSchema(catalog), null, 2));
  });
}
