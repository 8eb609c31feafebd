import type { MqttClient } from 'mqtt';
import { BATCHES_IN_FLIGHT, type Feed, type RecordReader, untilAborted } from '../connector';
import { messageRecord } from './message-record';
import { closeClient, connectClient, type ConnectedClient } from './mqtt-client';
import type { MqttConfiguration } from './mqtt.configuration';
import { subscribe, type Subscription } from './subscription';

const NEVER_EXPIRES = 0xffff_ffff;
const MOST_UNACKNOWLEDGED = 0xffff;
const PING_INTERVAL_MS = 5000;
const PUBACK_HEADER = 0x4002;
/** The library acknowledges a message as soon as it is handled, unless the handler gives it an error. */
const NOT_YET = new Error('The message is acknowledged when its run is confirmed');

export interface ReaderSettings extends Subscription {
  readonly batchSize: number;
  configuration(): MqttConfiguration;
  resolvePath(path: string): string;
}

/** Reads from a session that the broker keeps while nobody is connected. A receipt is a packet id. */
export class MqttReader implements RecordReader<ConnectedClient, number> {
  readonly batchSize: number;

  constructor(private readonly settings: ReaderSettings) {
    this.batchSize = settings.batchSize;
  }

  async connect(feed: Feed<number>): Promise<ConnectedClient> {
    const { settings, batchSize } = this;
    const { topics, qos, clientId } = settings;
    const life = { ...feed, resolvePath: (path: string) => settings.resolvePath(path) };
    const connected = await connectClient(settings.configuration(), life, {
      clientId,
      clean: false,
      properties: {
        sessionExpiryInterval: NEVER_EXPIRES,
        // One batch fills while the others run.
        receiveMaximum: Math.min(batchSize * (BATCHES_IN_FLIGHT + 1), MOST_UNACKNOWLEDGED),
      },
      handleMessage: handlerFor(feed),
    });
    try {
      await untilAborted(subscribe(connected, { clientId, topics, qos }, feed.state), feed.signal);
      return connected;
    } catch (error) {
      await closeClient(connected);
      throw error;
    }
  }

  /** All in one write. The short form of PUBACK is the same in both versions of the protocol. */
  acknowledge({ client }: ConnectedClient, packetIds: readonly number[]): void {
    const packets = Buffer.allocUnsafe(packetIds.length * 4);
    packetIds.forEach((id, index) => packets.writeUInt32BE(PUBACK_HEADER * 0x10000 + id, index * 4));
    if (client.connected) client.stream.write(packets);
  }

  flush({ client }: ConnectedClient): Promise<void> {
    return new Promise((resolve) => {
      const onPacket = ({ cmd }: { cmd: string }): void => {
        if (cmd !== 'pingresp') return;
        client.off('packetreceive', onPacket);
        resolve();
      };
      client.on('packetreceive', onPacket).sendPing();
    });
  }

  close(connected: ConnectedClient): Promise<void> {
    return closeClient(connected);
  }
}

/** The library reads on only when the handler is done. */
function handlerFor(feed: Feed<number>): MqttClient['handleMessage'] {
  return function (this: MqttClient, { topic, payload, qos, messageId }, done) {
    const finish = (): void => done(qos === 1 ? NOT_YET : undefined);
    let room: Promise<void> | undefined;
    try {
      room = feed.add(
        messageRecord(topic, payload as Buffer),
        qos === 1 ? messageId : undefined,
        payload.length,
      );
    } catch (error) {
      feed.lost(error as Error);
    }
    if (room) void keepAlive(this, room).then(finish);
    else finish();
  };
}

/** While nothing is read, the answer to a ping is not read either, and the library would give the broker up. */
async function keepAlive(client: MqttClient, pause: Promise<void>): Promise<void> {
  const pinging = setInterval(() => {
    if (!client.connected) return;
    client.sendPing();
    client.reschedulePing(true);
  }, PING_INTERVAL_MS);
  await pause;
  clearInterval(pinging);
}
