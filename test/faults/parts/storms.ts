import { type RabbitMq, startRabbitMq, startRabbitMqCluster } from '../../support';
import {
  cutConnections,
  freezeConnections,
  killBroker,
  killLeader,
  killReplicas,
  raiseAlarm,
} from '../faults';
import type { Part } from '../part';
import { runStorm } from '../storm';

const FAULTS = [
  killReplicas,
  killReplicas,
  killReplicas,
  cutConnections,
  cutConnections,
  freezeConnections(3),
  freezeConnections(18),
  raiseAlarm(8),
];

const stormPart = (name: string, title: string, startNodes: () => Promise<RabbitMq[]>): Part => ({
  name,
  title,
  async run({ seed, scale }) {
    const nodes = await startNodes();
    const { faults, events, commands, setAside, violations } = await runStorm({
      nodes,
      seed,
      events: 100_000 * scale,
      commands: 10_000 * scale,
      lanes: 10,
      faults: [...FAULTS, nodes.length > 1 ? killLeader : killBroker],
      onRecovered: (fault, seconds) =>
        console.error(`${fault}: all at work again after ${seconds.toFixed(1)} s`),
    });
    const figures = {
      Faults: faults,
      'Events confirmed': events.confirmed,
      'Events lost': events.lost,
      'Extra runs of events': events.duplicates,
      'Commands answered': commands.answered,
      'Commands timed out': commands.failed,
      'Extra runs of commands': commands.duplicates,
      'Set aside': setAside,
    };
    // As text, since the table rounds numbers.
    const rows = Object.entries(figures).map(([What, count]) => ({
      What,
      Count: count.toLocaleString('en'),
    }));
    return { rows, violations };
  },
});

export const stormParts = [
  stormPart('storm', 'Faults on one RabbitMQ 4 node', async () => [await startRabbitMq()]),
  stormPart('cluster', 'Faults on three nodes with quorum queues', () => startRabbitMqCluster()),
  stormPart('rabbitmq-3', "Faults on Debian's RabbitMQ 3", async () => [
    await startRabbitMq({ installation: 'rabbitmq-3' }),
  ]),
];
