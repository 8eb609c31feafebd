import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { codeOf, ignore, messageOf, within } from '@dataflow-host/common';
import type { IClientOptions, IConnackPacket, MqttClient } from 'mqtt';
import { type ClientLife, untilAborted } from '../connector';
import type { MqttConfiguration } from './mqtt.configuration';

const CONNECT_TIMEOUT_MS = 10_000;
const KEEP_ALIVE_SECONDS = 20;
const GOODBYE_MS = 2000;
/** How brokers of 3.1.1 and of 5 say that they do not speak a version. */
const VERSION_REFUSED = [0x01, 0x84];
const SESSION_TAKEN_OVER = 0x8e;

export interface ConnectedClient {
  readonly client: MqttClient;
  readonly connack: IConnackPacket;
}

type Settings = Pick<IClientOptions, 'clientId' | 'clean' | 'properties'> & {
  /** In place from the first packet on, since a broker sends what it has kept right after its answer. */
  readonly handleMessage?: MqttClient['handleMessage'];
};

/** Connects once. When the connection ends, `life` is told; the library's own reconnecting is off. */
export async function connectClient(
  configuration: MqttConfiguration,
  life: ClientLife,
  settings: Settings,
): Promise<ConnectedClient> {
  const { version } = configuration;
  const broker = `The MQTT broker ${new URL(configuration.url).host}`;
  const connected = await connectAs(version === '3.1.1' ? 4 : 5, configuration, life, settings)
    .catch((error: unknown) => {
      if (version || !VERSION_REFUSED.includes(codeOf(error) as number)) throw error;
      return connectAs(4, configuration, life, settings);
    })
    .catch((cause: unknown) => {
      throw new Error(`${broker} cannot be used: ${messageOf(cause)}`, { cause });
    });
  const lose = (how: string): void => life.lost(new Error(`${broker} ${how}`));
  connected.client
    .on('error', (error) => lose(`is lost: ${messageOf(error)}`))
    .on('close', () => lose('closed the connection'))
    .on('disconnect', ({ reasonCode = 0 }) =>
      lose(
        reasonCode === SESSION_TAKEN_OVER
          ? `gave the session to another client with the id ${settings.clientId}`
          : `ended the connection with the reason code 0x${reasonCode.toString(16)}`,
      ),
    );
  return connected;
}

/** Says goodbye, so that the broker reads what was sent last, but does not wait long for one that is silent. */
export async function closeClient({ client }: Pick<ConnectedClient, 'client'>): Promise<void> {
  const isSound = client.connected && Object.keys(client.outgoing).length === 0;
  await within(GOODBYE_MS, client.endAsync(!isSound).catch(ignore));
  client.stream.destroy();
}

async function connectAs(
  protocolVersion: 4 | 5,
  configuration: MqttConfiguration,
  life: ClientLife,
  { handleMessage, properties, ...session }: Settings,
): Promise<ConnectedClient> {
  const { default: mqtt } = await import('mqtt');
  const { url, username, password, caFile, certFile, keyFile, keyPassphrase: passphrase } = configuration;
  const [ca, cert, key] = await Promise.all(
    [caFile, certFile, keyFile].map(async (file) => (file ? readFile(life.resolvePath(file)) : undefined)),
  );
  life.signal.throwIfAborted();
  const tls = { ca, cert, key, passphrase };
  const client = mqtt.connect(url, {
    ...session,
    ...tls,
    wsOptions: tls,
    ...(protocolVersion === 5 && { properties }),
    protocolVersion,
    username,
    password,
    keepalive: KEEP_ALIVE_SECONDS,
    connectTimeout: CONNECT_TIMEOUT_MS,
    reconnectPeriod: 0,
    resubscribe: false,
    // It would allocate a buffer for each of the 65,536 packet ids.
    writeCache: false,
  });
  (client.stream as Partial<Socket>).setNoDelay?.(true);
  if (handleMessage) client.handleMessage = handleMessage;
  const answer = new Promise<IConnackPacket>((resolve, reject) => {
    client.once('connect', resolve).on('error', reject);
    client.once('close', () => reject(new Error('it closed the connection')));
  });
  try {
    return { client, connack: await untilAborted(answer, life.signal) };
  } catch (error) {
    client.end(true);
    throw error;
  }
}
