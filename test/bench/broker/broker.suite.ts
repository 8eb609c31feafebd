import { type RabbitMq, startRabbitMq } from '../../support';
import { interleave } from '../statistics';
import type { Row, Suite } from '../suite';
import { type Case, cases, type Figure } from './cases';
import { startBareLoops, startHosts, startPeers } from './contenders';
import { Trial } from './trial';

const FIGURES: Record<Figure, string> = {
  rate: 'messages per second',
  cpu: 'CPU per message, µs',
  receiverCpu: 'of that in the receiver, µs',
  p50: 'p50, ms',
  p99: 'p99, ms',
  memory: 'peak resident memory, MB',
};

// .NET compiles hot code again in the background, and takes several times as long as V8 to reach its full speed.
const FULL = { rounds: 5, roundMs: 700, warmUpMs: { node: 4000, dotnet: 12_000 } };
const QUICK = { rounds: 3, roundMs: 400, warmUpMs: { node: 700, dotnet: 1500 } };

async function measure(
  broker: RabbitMq,
  aCase: Case,
  { rounds, roundMs, warmUpMs }: typeof FULL,
): Promise<Row[]> {
  const trials: Trial[] = [];
  for (const start of [startHosts, startPeers, ...(aCase.oneProcess ? [] : [startBareLoops])]) {
    const trial = await Trial.start(broker, aCase, start);
    await trial.round(start === startPeers ? warmUpMs.dotnet : warmUpMs.node);
    trials.push(trial);
  }
  const results = await interleave(
    rounds,
    trials.map((trial) => () => trial.round(roundMs)),
  );
  for (const [index, trial] of trials.entries()) results[index]!.memory = await trial.finish();

  return (Object.keys(results[0]!) as Figure[]).map((figure) => {
    const [host, dotnet, ceiling] = results.map((figures) => figures[figure]!) as [number, number, number?];
    return {
      Case: aCase.title,
      Figure: FIGURES[figure],
      Host: host,
      '.NET': dotnet,
      'Bare amqplib': ceiling ?? null,
      Gain: figure === 'rate' ? host / dotnet : dotnet / host,
      Goal: aCase.goals[figure] ?? null,
    };
  });
}

export const brokerSuite: Suite = {
  name: 'broker',
  title: 'Through RabbitMQ',
  cases: cases.map(({ name }) => name),
  async run({ quick, wants }) {
    const broker = await startRabbitMq();
    const rows: Row[] = [];
    for (const aCase of cases.filter(({ name }) => wants(name))) {
      console.error(`Measuring ${aCase.name}`);
      rows.push(...(await measure(broker, aCase, quick ? QUICK : FULL)));
    }
    return rows;
  },
};
