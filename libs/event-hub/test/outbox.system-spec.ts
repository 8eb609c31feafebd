import { randomUUID } from 'node:crypto';
import { RequestTimeoutError, TooLargeError } from '@dataflow-host/common';
import { newVhost, startProxy, tempFolder, waitFor } from '../../../test/support';
import { hasOutbox } from '../src';
import {
  AUTO,
  collect,
  consuming,
  MANY,
  message,
  newPipeline,
  ONE,
  range,
  useHubs,
} from './fixture.shared-spec';

const hubs = useHubs();

/** An edge host whose link is down, and a central one that reaches the broker. */
async function site(options = {}) {
  const url = await newVhost();
  const link = await startProxy(url);
  await link.close();
  const stateDir = tempFolder();
  const broker = { urls: [link.through(url)], instancePrefix: 'default' };
  const openEdge = () => hubs.open({ broker, stateDir, outboxBytes: 2 ** 26, ...options });
  return { link, stateDir, openEdge, edge: await openEdge(), central: await hubs.connect(url) };
}

const sendAll = (hub, target, values, options = AUTO) =>
  Promise.all(values.map((value) => hub.transport.sendEvent(target, message(value), options)));
const emptied = (hub) => waitFor(() => hub.outbox.statistics.messages === 0);

it('confirms without the broker, and forwards in order after a restart, with the first ids', async () => {
  const { link, edge, openEdge, central, stateDir } = await site();
  const [first, second] = [newPipeline(), newPipeline()];
  const [values, ids] = [await collect(central, first, ONE), []];
  await consuming(central.transport.onEvent(second, async ({ messageId }) => void ids.push(messageId), ONE));
  const messageId = randomUUID();
  await sendAll(edge, first, range(1500));
  await edge.transport.sendEvent(second, message('ü€😀'), { ...AUTO, messageId });
  const { bytes } = edge.outbox.statistics;
  expect(edge.transport.outageOf(first)).toBeUndefined();
  await edge.close();
  expect(hasOutbox(stateDir)).toBe(true);

  const restarted = await openEdge();
  expect(restarted.outbox.statistics).toMatchObject({ messages: 1501, bytes });
  expect(restarted.outbox.statistics.oldestSeconds).toBeGreaterThan(0);
  await sendAll(restarted, first, [1500]);
  await link.open();
  await emptied(restarted);
  await waitFor(() => values.length >= 1501 && ids.length > 0);
  expect([values, ids]).toEqual([range(1501), [messageId]]);
  await restarted.close();
  expect(hasOutbox(stateDir)).toBe(false);
});

it('forwards its last events before it closes, if the broker is there', async () => {
  const { link, edge, central, stateDir } = await site();
  const target = newPipeline();
  const values = await collect(central, target, ONE);
  await link.open();
  await sendAll(edge, target, [0]);
  await emptied(edge);
  await sendAll(edge, target, [1, 2]);
  await edge.close();
  expect(hasOutbox(stateDir)).toBe(false);
  await waitFor(() => values.length >= 3);
  expect(values).toEqual(range(3));
});

it('holds sends back at its limit, says so, and drops none', async () => {
  const { link, edge, central } = await site({ outboxBytes: 2 ** 16 });
  const [target, other] = [newPipeline(), newPipeline()];
  const values = await collect(central, target, ONE);
  const sent = sendAll(edge, target, range(1000));
  await waitFor(() => edge.transport.outageOf(target)?.includes('the outbox is full'));
  expect(edge.outbox.statistics.bytes).toBeLessThanOrEqual(2 ** 16);

  await sendAll(edge, other, ['a destination that has nothing waiting still gets its turn']);
  const signal = AbortSignal.timeout(10);
  await expect(sendAll(edge, target, ['given up'], { ...AUTO, signal })).rejects.toThrow(/timeout/);

  await link.open();
  await sent;
  await emptied(edge);
  await waitFor(() => values.length >= 1000);
  expect(values).toEqual(range(1000));
  expect(edge.transport.outageOf(target)).toBeUndefined();
});

it('lets the other destinations go on while one takes nothing', async () => {
  const { link, edge, central } = await site();
  const [unheard, heard] = [newPipeline(), newPipeline()];
  const values = await collect(central, heard, MANY);
  await sendAll(edge, unheard, range(10), { style: 'topic' });
  await sendAll(edge, heard, ['x']);
  await link.open();
  await waitFor(() => values.length > 0 && edge.outbox.statistics.messages === 10);
  await waitFor(() => edge.transport.status.state === 'connected' && edge.transport.outageOf(unheard));
});

it('carries what is set aside to the error queue', async () => {
  const { link, edge, central } = await site();
  const pipeline = newPipeline();
  await edge.setAside.add(pipeline, { kind: 'run', value: '{"n":1}', reason: 'It failed' });
  await link.open();
  await emptied(edge);
  expect(await central.transport.statistics(pipeline)).toMatchObject({ setAside: 1 });
});

it('refuses at once what could never be sent, and fails a call in time', async () => {
  const { edge } = await site({ maxMessageBytes: 4096 });
  await expect(sendAll(edge, newPipeline(), ['"'.repeat(1500)])).rejects.toThrow(TooLargeError);
  await expect(edge.transport.sendCommand(newPipeline(), message(1), 200)).rejects.toThrow(
    RequestTimeoutError,
  );
});

it('keeps messages that are over the limit of the broker, and sends the later ones, though it is nearly full', async () => {
  const { link, edge, central } = await site({ maxMessageBytes: 2 ** 25, outboxBytes: 36 * 2 ** 20 });
  const target = newPipeline();
  const values = await collect(central, target, ONE);
  const large = 'x'.repeat(17 * 2 ** 20);
  await sendAll(edge, target, ['before', large, large, 'after']);
  await link.open();
  await waitFor(() => values.includes('after') && edge.outbox.statistics.messages === 2);
  await waitFor(() => edge.outbox.statistics.problem?.includes('size limit'));
  expect([...new Set(values)]).toEqual(['before', 'after']);
});

it('refuses a second hub on the same outbox', async () => {
  const { openEdge } = await site();
  await expect(openEdge()).rejects.toThrow('Another host uses the outbox');
});
