import { availableParallelism, cpus } from 'node:os';
import { Command, Option } from 'commander';
import { cleanUp } from '../support';
import { brokerSuite } from './broker/broker.suite';
import { engineSuite } from './engine';
import { httpSuite } from './http';
import { monitoringSuite } from './http-monitoring';
import { mqttSuite } from './mqtt';
import { nodesSuite } from './nodes';
import { orderingSuite } from './ordering.suite';
import { outboxSuite } from './outbox.suite';
import { recordsSuite } from './records';
import { reportingSuite } from './reporting.suite';
import { startUpSuite } from './start-up.suite';
import type { Row, Suite } from './suite';
import { formatTable } from './table';

const suites: Suite[] = [
  engineSuite,
  nodesSuite,
  brokerSuite,
  orderingSuite,
  outboxSuite,
  recordsSuite,
  mqttSuite,
  httpSuite,
  monitoringSuite,
  reportingSuite,
  startUpSuite,
];

const names = suites.flatMap(({ name, cases }) => [name, ...cases]);
const { json, quick, only } = new Command('npm run bench --')
  .option('--json', 'print JSON instead of tables')
  .option('--quick', 'warm up briefly and run few rounds', false)
  .addOption(new Option('--only <name...>', 'run only these suites or cases').choices(names))
  .parse()
  .opts<{ json?: true; quick: boolean; only?: string[] }>();

async function main(): Promise<void> {
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, Node.js ${process.version}`;
  const results: Record<string, Row[]> = {};
  if (!json) console.log(machine);
  for (const suite of suites) {
    const wants = (name: string) => !only || only.includes(suite.name) || only.includes(name);
    if (!suite.cases.some(wants)) continue;
    const rows = (results[suite.name] = await suite.run({ quick, wants }).finally(cleanUp));
    if (!json) console.log(`\n## ${suite.title}\n\n${formatTable(rows)}`);
  }
  if (json) console.log(JSON.stringify({ machine, quick, suites: results }, null, 2));
}

void main();
