import assert from 'node:assert/strict';
import type { Channel } from 'amqplib';
import { eventQueue, TOPIC } from '../../interop/names';
import { openChannel, tap } from '../../interop/wire';
import { type Management, type RabbitMq, waitFor } from '../../support';
import { percentile } from '../statistics';
import { cpuMs, peakResidentMb } from '../usage';
import { type Case, payload } from './cases';
import { type Contender, RECEIVER, type Setting } from './contenders';
import { LatencyTap } from './latency-tap';

const QUEUE = eventQueue(RECEIVER);

/** One contender on one case, in a vhost of its own. All that is measured is measured here, from outside. */
export class Trial {
  private sent = 0;

  private constructor(
    private readonly setting: Setting,
    private readonly contender: Contender,
    private readonly channel: Channel,
    private readonly management: Management,
    private readonly latencyTap?: LatencyTap,
  ) {}

  static async start(
    broker: RabbitMq,
    aCase: Case,
    start: (setting: Setting) => Promise<Contender>,
  ): Promise<Trial> {
    const url = await broker.newVhost();
    const latencyTap = aCase.latency && new LatencyTap();
    const senderUrl = (await latencyTap?.listen(url)) ?? url;
    const setting = { ...aCase, url, senderUrl, value: payload(aCase.payloadBytes) };
    const trial = new Trial(
      setting,
      await start(setting),
      await openChannel(url),
      broker.management,
      latencyTap,
    );
    if (aCase.kind === 'event') await trial.checkEventsOnTheWire();
    return trial;
  }

  /** Sends batches for at least `ms`, and waits until the receiver has acknowledged them all. */
  async round(ms: number): Promise<Record<string, number>> {
    const { sender, receiver } = this.contender;
    const { oneProcess } = this.setting;
    const cpu = () => [oneProcess ? 0 : cpuMs(sender.pid), cpuMs(receiver.pid)] as const;
    const [cpuBefore, sentBefore, start] = [cpu(), this.sent, performance.now()];
    const latencies: number[] = [];
    do {
      await this.sendBatch();
      latencies.push(...(this.latencyTap?.take(this.setting) ?? []));
    } while (performance.now() - start < ms);
    if (this.setting.kind === 'event') await this.drained();

    const [elapsed, cpuAfter, count] = [performance.now() - start, cpu(), this.sent - sentBefore];
    if (this.latencyTap) return { p50: percentile(latencies, 0.5), p99: percentile(latencies, 0.99) };
    const [senderCpu, receiverCpu] = cpuAfter.map(
      (after, index) => ((after - cpuBefore[index]!) * 1000) / count,
    );
    return {
      rate: (count * 1000) / elapsed,
      cpu: senderCpu! + receiverCpu!,
      ...(oneProcess ? {} : { receiverCpu: receiverCpu! }),
    };
  }

  /** Checks that each message was handled once, stops the processes, and gives the higher of their memory peaks. */
  async finish(): Promise<number> {
    const processes = [this.contender.sender, this.contender.receiver];
    const memory = Math.max(...processes.map(({ pid }) => peakResidentMb(pid)));
    const handled = await this.contender.handled();
    if (handled !== this.sent) {
      const logs = processes.map(({ stderr }) => stderr).join('\n');
      throw new Error(`${this.sent} messages were sent and ${handled} handled. The logs:\n${logs}`);
    }
    const queues = await this.management.list('queues', this.setting.url);
    assert.deepEqual(
      queues.filter((queue) => queue.messages_ready > 0),
      [],
    );
    await Promise.all(processes.map((child) => child.kill()));
    return memory;
  }

  private async sendBatch(): Promise<void> {
    const { kind, batch } = this.setting;
    assert.equal(await this.contender.sendBatch(), kind === 'command' ? batch : 0);
    this.sent += batch;
  }

  private async drained(): Promise<void> {
    // The first question is the cheaper one, but does not count what is delivered and not yet acknowledged.
    await waitFor(async () => (await this.channel.checkQueue(QUEUE)).messageCount === 0, { intervalMs: 5 });
    const path = `queues${new URL(this.setting.url).pathname}/${QUEUE}`;
    await waitFor(async () => (await this.management.request('GET', path)).messages === 0, { intervalMs: 2 });
  }

  private async checkEventsOnTheWire(): Promise<void> {
    const { url, batch, value } = this.setting;
    const channel = await openChannel(url);
    await channel.assertExchange(TOPIC, 'topic');
    const taps = [await tap(channel, TOPIC), await tap(channel, QUEUE)];
    await this.round(0);
    const copies = () => taps.flatMap(({ messages }) => messages);
    await waitFor(() => copies().length >= batch);
    for (const { stop } of taps) await stop();
    assert.deepEqual(
      copies().map(({ content, properties }) => [
        JSON.parse(content.toString()).message.value,
        properties.deliveryMode,
      ]),
      Array(batch).fill([value, 2]),
    );
  }
}
