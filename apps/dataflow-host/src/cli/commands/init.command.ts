import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { messageOf } from '@dataflow-host/common';
import { UsageError } from '@dataflow-host/dataflow';
import { NodeCatalog } from '@dataflow-host/pipeline';
import type { Command } from 'commander';
import { SCHEMA_FILE, starterFiles } from '../../init/starter-files';
import { withLogging } from '../log-flags';
import { jsonSchema } from '../../schema/json-schema';
import { createApplication } from '../application';
import { print } from '../output';

export function initCommand(program: Command): void {
  const command = program
    .command('init')
    .description('write a small DataFlow to start from, with a test and a schema for editors')
    .argument('[folder]', 'where the files go; none is ever overwritten', '.');
  withLogging(command, 'text').action(init);
}

async function init(folder: string): Promise<void> {
  const schema = jsonSchema((await createApplication()).get(NodeCatalog));
  const files = Object.entries({
    ...starterFiles(basename(resolve(folder))),
    [SCHEMA_FILE]: `${JSON.stringify(schema, null, 2)}\n`,
  }).map(([name, text]) => ({ path: join(folder, name), text }));

  try {
    mkdirSync(folder, { recursive: true });
    const taken = files.map(({ path }) => path).filter((path) => lstatSync(path, { throwIfNoEntry: false }));
    if (taken.length > 0) throw new Error(`it would overwrite ${taken.join(', ')}`);
    for (const { path, text } of files) writeFileSync(path, text, { flag: 'wx' });
  } catch (error) {
    throw new UsageError(`Cannot start a DataFlow in ${folder}: ${messageOf(error)}`);
  }

  const word = /^[\w./-]+$/.test(folder) ? folder : `'${folder.replaceAll("'", "'\\''")}'`;
  for (const { path } of files) print(`Wrote ${path}`);
  print(`
Next:
  npx dataflow-host test ${word}
  npx dataflow-host run ${word}    # the console is at http://127.0.0.1:8080`);
}
