import { userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { realpathSync, existsSync } from 'node:fs';
import { connectAsync, type IClientOptions, type MqttClient } from 'mqtt';
import { Child, run } from './child';
import { onCleanUp } from './clean-up';
import { tempFolder } from './folders';
import { freePort, LOOPBACK } from './ports';
import { requireProgram } from './programs';

export interface MosquittoOptions {
  /** Lines of mosquitto.conf. They may add listeners, which must name the loopback address. */
  settings?: string[];
  /** Passwords by user. With them, nobody else gets in. */
  users?: Record<string, string>;
  /** The text of an ACL file. */
  acl?: string;
}

/** An MQTT broker that drops no queued message. It keeps its port and its sessions over `stop` and `start`. */
export class Mosquitto {
  readonly url: string;
  private server!: Child;

  constructor(
    readonly port: number,
    private readonly executable: string,
    private readonly folder: string,
  ) {
    this.url = `mqtt://${LOOPBACK}:${port}`;
  }

  get log(): string {
    return this.server.stderr;
  }

  async start(): Promise<void> {
    const server = new Child(this.executable, ['-c', 'mosquitto.conf'], { cwd: this.folder });
    this.server = server;
    await server.waitFor(() => / running$/m.test(server.stderr));
  }

  async stop(): Promise<void> {
    await this.server.kill('SIGTERM');
  }

  /** A client of the test's own, which does not reconnect. */
  async connect(options: IClientOptions = {}): Promise<MqttClient> {
    const client = await connectAsync(this.url, { reconnectPeriod: 0, ...options });
    onCleanUp(() => client.endAsync(true));
    return client.on('error', () => {});
  }

  /** Publishes `[topic, payload]` pairs in order with QoS 1, and resolves when the broker has them all. */
  async publish(
    messages: Iterable<readonly [string, string | Buffer]>,
    { retain = false, ...options }: IClientOptions & { retain?: boolean } = {},
  ): Promise<void> {
    const client = await this.connect(options);
    let unanswered: Promise<unknown>[] = [];
    for (const [topic, payload] of messages) {
      if (unanswered.push(client.publishAsync(topic, payload, { qos: 1, retain })) < 1000) continue;
      await Promise.all(unanswered);
      unanswered = [];
    }
    await Promise.all(unanswered);
    await client.endAsync();
  }
}

export async function startMosquitto({
  settings = [],
  users,
  acl,
}: MosquittoOptions = {}): Promise<Mosquitto> {
  const executable = realpathSync(await requireProgram('mosquitto'));
  const port = await freePort();
  const configuration = [
    `user ${userInfo().username}`,
    'persistence true',
    'max_queued_messages 0',
    'set_tcp_nodelay true',
    users ? 'password_file passwords' : 'allow_anonymous true',
    acl === undefined ? '' : 'acl_file acl',
    `listener ${port} ${LOOPBACK}`,
    ...settings,
  ];
  const passwords = Object.entries(users ?? {}).map(([user, password]) => `${user}:${password}\n`);
  const folder = tempFolder({
    'mosquitto.conf': `${configuration.join('\n')}\n`,
    passwords: passwords.join(''),
    acl: acl ?? '',
  });
  if (users) {
    const sibling = join(dirname(executable), '../bin/mosquitto_passwd');
    await run(existsSync(sibling) ? sibling : 'mosquitto_passwd', ['-U', 'passwords'], { cwd: folder });
  }
  const mosquitto = new Mosquitto(port, executable, folder);
  await mosquitto.start();
  return mosquitto;
}
