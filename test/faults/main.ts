import { randomInt } from 'node:crypto';
import { availableParallelism, cpus } from 'node:os';
import { Argument, Command } from 'commander';
import { formatTable } from '../bench/table';
import { cleanUp } from '../support';
import type { Findings } from './part';
import { adapterPart } from './parts/adapter';
import { busyPart } from './parts/busy';
import { edgePart, fullDiskPart } from './parts/edge';
import { limitsPart } from './parts/limits';
import { memoryPart, outagePart } from './parts/memory';
import { orderParts } from './parts/orders';
import { scalingPart } from './parts/scaling';
import { stormParts } from './parts/storms';

const MOST_SHOWN = 20;
const parts = [
  ...stormParts,
  ...orderParts,
  adapterPart,
  scalingPart,
  memoryPart,
  outagePart,
  limitsPart,
  busyPart,
  edgePart,
  fullDiskPart,
];

const command = new Command('npm run faults --')
  .addArgument(new Argument('[part...]', 'run only these').choices(parts.map(({ name }) => name)))
  .option('--seed <n>', 'repeat the faults of an earlier run', Number, randomInt(1e9))
  .option('--scale <share>', 'run this share of the messages, such as 0.1', Number, 1)
  .parse();
const options = command.opts<{ seed: number; scale: number }>();

async function main(): Promise<void> {
  if (!Number.isInteger(options.seed) || !(options.scale > 0))
    command.error('--seed takes a whole number, and --scale a number above 0', { exitCode: 2 });
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, Node.js ${process.version}`;
  console.log(`${machine}, seed ${options.seed}`);
  for (const part of parts) {
    if (command.args.length > 0 && !command.args.includes(part.name)) continue;
    console.log(`\n## ${part.title}\n`);
    const { rows, violations } = await part
      .run(options)
      .catch((error: Error): Findings => ({ rows: [], violations: [error.stack!] }))
      .finally(cleanUp);
    if (rows.length > 0) console.log(`${formatTable(rows)}\n`);
    for (const violation of violations.slice(0, MOST_SHOWN)) console.log(violation);
    console.log(violations.length === 0 ? 'Passed' : `FAILED with ${violations.length} violation(s)`);
    if (violations.length > 0) process.exitCode = 1;
  }
}

void main();
