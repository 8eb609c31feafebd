import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { onEvent, writeDataflow } from '../../e2e/dataflow-files';
import { startPostgres, startRabbitMq, type VhostOptions, waitFor } from '../../support';
import { Erp, type Order } from '../erp';
import { Dice } from '../faults';
import { Feeder } from '../feeder';
import { Member } from '../fleet';
import { cli } from '../hosts';
import { audit } from '../ledger';
import type { Findings, Part } from '../part';

const ORDERS = 20_000;
const CUSTOMERS = 200;
const OUTAGE_MS = 120_000;
const STALLED_AFTER_MS = 90_000;
const PATIENCE = { timeoutMs: 300_000, intervalMs: 100 };

/** The credit check fails now and then and is redelivered. The booking must not happen twice. */
function writeOrderFlow(erp: Erp, databaseUrl: string): string {
  const request = (method: string, path: string, more = {}) => ({
    type: 'MakeHttpRequest@1',
    method,
    url: erp.url + path,
    targetPath: '$.answer',
    ...more,
  });
  const book = {
    type: 'Once@1',
    keyPath: '$.order.id',
    transformations: [request('POST', '/orders', { bodyPath: '$.order' })],
  };
  const settings = {
    orderBy: '$.order.customer',
    partitions: 12,
    redelivery: ['00:00:01', '00:00:02', '00:00:05', '00:00:05', '00:00:05'],
  };
  const nodes = [onEvent, request('GET', '/credit'), book];
  const file = writeDataflow({ B: { ...settings, nodes } }, undefined, { db: { url: databaseUrl } });
  appendFileSync(file, 'store: db\n');
  return file;
}

async function bookOrders(
  vhost: VhostOptions,
  { seed, scale }: { seed: number; scale: number },
): Promise<Findings> {
  const dice = new Dice(seed);
  const [node, database, erp] = await Promise.all([
    startRabbitMq(),
    startPostgres(),
    Erp.start(new Dice(seed + 1)),
  ]);
  const broker = await node.newVhost(vhost);
  const file = writeOrderFlow(erp, database.url);
  const replicas = await Promise.all(
    ['1', '2', '3'].map((name) => Member.start(name, [node], broker, [file])),
  );
  await Promise.all(replicas.map(({ host }) => host.ready()));

  const orders = Array.from({ length: Math.ceil(ORDERS * scale) }, (_, index): Order => {
    return {
      id: `order-${index}`,
      customer: `customer-${index % CUSTOMERS}`,
      n: Math.floor(index / CUSTOMERS),
    };
  });
  const replace = (signal: 'kill' | 'stop') => async () => {
    const victim = replicas[dice.below(replicas.length)]!;
    await victim.host[signal]();
    await victim.respawn();
    await victim.host.ready();
  };
  const outage = async () => {
    await erp.goDown();
    await sleep((OUTAGE_MS * scale) / 2);
    await replace('kill')();
    await sleep((OUTAGE_MS * scale) / 2);
    await erp.comeUp();
  };
  const faults = dice.shuffled([
    outage,
    () => node.restart(),
    replace('stop'),
    ...Array.from({ length: 4 }, () => replace('kill')),
  ]);

  // Each fault strikes in the middle of its share of the orders, so that none finds the hosts idle.
  const share = Math.ceil(orders.length / faults.length);
  for (const [index, strike] of faults.entries()) {
    const batch = orders.slice(index * share, (index + 1) * share);
    const ids = new Set(batch.map(({ id }) => id));
    const feeder = await Feeder.open(broker);
    const fed = feeder.feedEach(
      'B',
      batch.map((order) => JSON.stringify({ order })),
    );
    await waitFor(() => erp.booked.filter(({ id }) => ids.has(id)).length > batch.length / 5, {
      ...PATIENCE,
      intervalMs: 10,
    });
    await fed;
    await strike();
  }

  let setAside: { value: string; reason: string }[];
  let lost: string[];
  do {
    await sleep(2000);
    setAside = (await cli(broker, 'errors', 'list', file, '--json')).map((line) => JSON.parse(line));
    const ended = [...erp.booked, ...setAside.map(({ value }) => JSON.parse(value).order as Order)];
    lost = audit(
      orders.map(({ id }) => id),
      ended.map(({ id }) => id),
    ).lost;
  } while (lost.length > 0 && performance.now() - erp.lastBookedAt < STALLED_AFTER_MS);

  const { duplicates } = audit(
    [],
    erp.booked.map(({ id }) => id),
  );
  const last = new Map<string, number>();
  const disordered = erp.booked.filter(({ customer, n }) => {
    const isLate = n < (last.get(customer) ?? 0);
    if (!isLate) last.set(customer, n);
    return isLate;
  });
  const unexplained = setAside.filter(({ reason }) => !reason.includes('is unknown'));
  return {
    rows: [
      {
        Orders: String(orders.length),
        Booked: String(erp.booked.length),
        'Set aside as unknown': setAside.length - unexplained.length,
        Lost: lost.length,
        'Booked twice': duplicates.length,
        'Out of order': disordered.length,
        '429s': erp.answers[429],
        '500s': erp.answers[500],
      },
    ],
    violations: [
      ...lost.map((id) => `${id} was neither booked nor set aside`),
      ...duplicates.map((id) => `${id} was booked twice`),
      ...disordered.map(({ id }) => `${id} was booked after a later order of its customer`),
      ...erp.overlaps.map(({ id }) => `${id} was booked at the same time as another order of its customer`),
      ...unexplained.map(({ reason }) => `An order was set aside: ${reason}`),
    ],
  };
}

export const orderParts: Part[] = [
  {
    name: 'orders',
    title: 'Orders at a flaky API, on three replicas',
    run: (options) => bookOrders({}, options),
  },
  {
    name: 'orders-quorum',
    title: 'The same on quorum queues, for a user who may not use the default exchange',
    run: (options) => bookOrders({ defaultQueueType: 'quorum', restrictedUser: true }, options),
  },
];
