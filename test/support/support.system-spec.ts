// Tests of faults and permissions prove nothing unless these tools do what they say.
import { connect } from 'amqplib';
import { newVhost, startProxy, waitFor } from '.';

async function open(url: string) {
  const connection = await connect(url);
  connection.on('error', () => {});
  return { connection, channel: (await connection.createConfirmChannel()).on('error', () => {}) };
}

test('a restricted user may not publish to the default exchange', async () => {
  const { connection, channel } = await open(await newVhost({ restrictedUser: true }));
  const refusal = new Promise((resolve) => channel.once('error', resolve));
  channel.sendToQueue('any', Buffer.from(''));
  expect(await refusal).toMatchObject({ code: 403 });
  await connection.close();
});

test('a frozen proxy holds data back until it thaws', async () => {
  const url = await newVhost();
  const proxy = await startProxy(url);
  const [direct, proxied] = [await open(url), await open(proxy.through(url))];
  const { queue } = await direct.channel.assertQueue('q');
  proxy.freeze();
  proxied.channel.sendToQueue(queue, Buffer.from('held'));
  for (let roundTrip = 0; roundTrip < 20; roundTrip++) expect(await direct.channel.get(queue)).toBe(false);

  proxy.thaw();
  expect(String((await waitFor(() => direct.channel.get(queue))).content)).toBe('held');
  await Promise.all([direct.connection.close(), proxied.connection.close()]);
});

test('a closed proxy ends its connections and refuses new ones until it opens', async () => {
  const url = await newVhost();
  const proxy = await startProxy(url);
  const { connection } = await open(proxy.through(url));
  const ended = new Promise((resolve) => connection.once('close', resolve));
  await proxy.close();
  expect(await ended).toMatchObject({ code: 'ECONNRESET' });
  await expect(connect(proxy.through(url))).rejects.toMatchObject({ code: 'ECONNREFUSED' });

  await proxy.open();
  await (await connect(proxy.through(url))).close();
});
