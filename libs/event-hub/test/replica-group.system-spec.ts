import { connect } from 'amqplib';
import { newVhost, startProxy, waitFor } from '../../../test/support';
import { useHubs } from './fixture.shared-spec';

const hubs = useHubs();
const PATIENT = 20_000;
let url: string;

beforeEach(async () => {
  url = await newVhost();
});

async function member(label: string, { through = url, secret = undefined as string | undefined } = {}) {
  const hub = await hubs.connect(through);
  const seen = { connects: 0 };
  const handlers = {
    greet: (name: string) => `${label} greets ${name}`,
    fail: () => Promise.reject(new Error(`${label} cannot`)),
    hang: () => (label === 'a' ? 'done' : new Promise(() => {})),
    huge: () => 'x'.repeat(17 * 2 ** 20),
  };
  const group = hub.replicas.join('Flow', { handlers, secret, onConnected: () => seen.connects++ });
  await waitFor(() => seen.connects);
  return { hub, group, seen, id: group.self.id };
}

const texts = ({ answers }) => answers.map(({ answer }) => answer).sort();

describe('a group of replicas', () => {
  it('is this process alone without a broker', async () => {
    const group = (await hubs.open()).replicas.join('flow', { handlers: { double: (n: number) => 2 * n } });
    expect(await group.askAll('double', 4, PATIENT)).toEqual({
      answers: [{ replica: group.self, answer: 8 }],
      failures: [],
      silent: [],
      unanswered: 0,
    });
  });

  it('gives the answers of all members to a member and to a visitor, who is not counted', async () => {
    const visitor = (await hubs.connect(url)).replicas.join<any>('flow');
    await waitFor(async () => (await visitor.askAll('greet', 'x', PATIENT)).unanswered === 0);
    const [a, b] = await Promise.all([member('a'), member('b')]);
    for (const group of [a.group, visitor]) {
      const poll = await group.askAll('greet', 'you', PATIENT);
      expect([texts(poll), poll.unanswered]).toEqual([['a greets you', 'b greets you'], 0]);
    }
    expect(await visitor.ask(b.id, 'greet', 'one', PATIENT)).toBe('b greets one');
    await expect(visitor.ask(b.id, 'fail', null, PATIENT)).rejects.toThrow('b cannot');
    await expect(visitor.ask(b.id, 'huge', null, PATIENT)).rejects.toThrow(/limit/);
    expect((await visitor.askAll('newer', null, PATIENT)).failures).toHaveLength(2);
  });

  it('names a member that does not answer or is cut off, but not one that has left', async () => {
    const proxy = await startProxy(url);
    const through = proxy.through(url);
    const [a, b, c] = await Promise.all([member('a'), member('b', { through }), member('c')]);
    await a.group.askAll('greet', '', PATIENT);
    await c.group.leave();
    await waitFor(async () => (await a.group.askAll('hang', null, 50)).silent.length === 1);
    expect(await a.group.askAll('hang', null, 50)).toMatchObject({ silent: [{ id: b.id }], unanswered: 1 });

    proxy.cut();
    await waitFor(() => b.seen.connects > 1);
    await waitFor(async () => (await a.group.askAll('greet', '', 500)).answers.length === 2);
  });

  it('shows the broker nothing of a group with a secret, and ignores what lacks its key', async () => {
    const [a] = await Promise.all(['a', 'b'].map((label) => member(label, { secret: 'one' })));
    await member('c', { secret: 'another' });
    const exchange = (a!.group as any).link.name;
    const connection = await connect(url);
    const channel = await connection.createChannel();
    const { queue } = await channel.assertQueue('', { exclusive: true });
    await channel.bindQueue(queue, exchange, 'members');

    expect(texts(await a!.group.askAll('greet', 'password', PATIENT))).toEqual([
      'a greets password',
      'b greets password',
    ]);
    const { content } = (await waitFor(() => channel.get(queue))) as any;
    expect(content.toString('latin1')).not.toMatch(/password|greet/);
    content[20] ^= 1;
    channel.publish(exchange, 'members', content);
    await waitFor(() => hubs.log.some((line) => line.startsWith('Ignoring a message')));
    await connection.close();
  });
});
