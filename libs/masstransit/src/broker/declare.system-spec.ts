import { setTimeout as sleep } from 'node:timers/promises';
import { connect } from 'amqplib';
import { newVhost, onCleanUp } from '../../../../test/support';
import { endpoint, exclusiveQueue, temporaryExchange } from '../wire/topology';
import { declare } from './declare';

const LANES = 6;
const ROUNDS = 100;

it('binds so that messages arrive, or fails, while the broker auto-deletes the exchange', async () => {
  const url = await newVhost();
  const connection = await connect(url, { noDelay: true });
  onCleanUp(() => connection.close());
  const newChannel = async () => (await connection.createConfirmChannel()).on('error', () => {});

  /** As a requester does that reconnects just when the broker notices the loss of its last connection. */
  async function race(name: string, headStartMs: number) {
    const inbox = (queue: string) => endpoint(temporaryExchange(name), exclusiveQueue(queue));
    const [old, next] = [await newChannel(), await newChannel()];
    await declare(old, inbox(`${name}-old`));
    const deletion = sleep(headStartMs).then(() => old.deleteQueue(`${name}-old`));
    const isBound = await declare(next, inbox(`${name}-next`)).then(
      () => true,
      () => false,
    );
    await deletion;
    await old.close();
    if (!isBound) return 'refused';
    await next.assertExchange(name, 'fanout', temporaryExchange(name));
    next.publish(name, '', Buffer.from('?'));
    await next.waitForConfirms();
    const { messageCount } = await next.deleteQueue(`${name}-next`);
    await next.close();
    return messageCount === 1 ? 'routed' : 'lost';
  }

  const outcomes: string[] = [];
  const lanes = Array.from({ length: LANES }, async (_, lane) => {
    for (let round = 0; round < ROUNDS; round++) outcomes.push(await race(`x-${lane}-${round}`, round % 8));
  });
  await Promise.all(lanes);
  expect(outcomes).toContain('routed');
  expect(outcomes.filter((outcome) => outcome === 'lost')).toEqual([]);
});
