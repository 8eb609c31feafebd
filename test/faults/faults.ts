import { setTimeout as sleep } from 'node:timers/promises';
import type { RabbitMq } from '../support';
import type { Fleet, Member } from './fleet';
import { eventQueueOf } from './hosts';

const MORE_THAN_IN_HAND = { events: 1000, commands: 100 };

/** Choices that follow from a seed. */
export class Dice {
  constructor(private state: number) {}

  /** From 0 up to `limit`, which is left out. */
  below(limit: number): number {
    this.state = (Math.imul(this.state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * limit);
  }

  shuffled<T>(items: readonly T[]): T[] {
    const rest = [...items];
    return items.map(() => rest.splice(this.below(rest.length), 1)[0]!);
  }

  /** At least one. */
  some<T>(items: readonly T[]): T[] {
    return this.shuffled(items).slice(0, 1 + this.below(items.length));
  }
}

export interface Fault {
  readonly name: string;
  /** Breaks something, and resolves when it is mended. */
  strike(fleet: Fleet, dice: Dice): Promise<void>;
}

const proxiesOfSome = ({ gateway, replicas }: Fleet, dice: Dice) =>
  dice.some<Member>([gateway, ...replicas]).flatMap(({ proxies }) => proxies);

export const killReplicas: Fault = {
  name: 'replicas killed',
  async strike({ replicas }, dice) {
    const victims = dice.some(replicas);
    await Promise.all(victims.map(({ host }) => host.kill()));
    await sleep(dice.below(1000));
    await Promise.all(victims.map((victim) => victim.respawn()));
  },
};

export const cutConnections: Fault = {
  name: 'connections cut',
  async strike(fleet, dice) {
    for (const proxy of proxiesOfSome(fleet, dice)) proxy.cut();
  },
};

/** From 15 s on, both sides have given the connection up by the time that its bytes arrive. */
export const freezeConnections = (seconds: number): Fault => ({
  name: `connections frozen for ${seconds} s`,
  async strike(fleet, dice) {
    const proxies = proxiesOfSome(fleet, dice);
    for (const proxy of proxies) proxy.freeze();
    await sleep(seconds * 1000);
    for (const proxy of proxies) proxy.thaw();
  },
});

export const raiseAlarm = (seconds: number): Fault => ({
  name: `memory alarm for ${seconds} s`,
  async strike({ nodes, gateway }, dice) {
    const node = nodes[dice.below(nodes.length)]!;
    const alarmsSeen = () => gateway.host.logLines('blocks publishers').length;
    const before = alarmsSeen();
    await node.ctl('set_vm_memory_high_watermark', '0.0000001');
    await gateway.host.waitFor(() => alarmsSeen() > before);
    await sleep(seconds * 1000);
    await node.ctl('set_vm_memory_high_watermark', '0.6');
  },
});

export const killBroker: Fault = {
  name: 'broker killed',
  async strike({ nodes: [node] }) {
    await node!.kill();
    await node!.start();
  },
};

/** The node stays away until events and commands pass without it. */
export const killLeader: Fault = {
  name: 'queue leader killed',
  async strike(fleet) {
    const node = await leaderOf(eventQueueOf('S'), fleet);
    await node.kill();
    for (const [book, count] of Object.entries(MORE_THAN_IN_HAND)) {
      const runs = fleet.ledger.entries(book);
      const enough = runs.length + count;
      await fleet.gateway.host.waitFor(() => runs.length > enough, { timeoutMs: 90_000 });
    }
    await node.start();
  },
};

async function leaderOf(queue: string, { nodes, vhostUrl }: Fleet): Promise<RabbitMq> {
  const vhost = new URL(vhostUrl).pathname.slice(1);
  const listed = await nodes[0]!.ctl('list_queues', '-p', vhost, '--formatter=json', 'name', 'leader');
  const { leader } = JSON.parse(listed).find(({ name }: { name: string }) => name === queue);
  const node = nodes.find(({ nodeName }) => nodeName === leader);
  if (!node) throw new Error(`${queue} has no leader, so it is no quorum queue: ${listed}`);
  return node;
}
