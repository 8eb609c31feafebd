import { randomUUID } from 'node:crypto';
import { chmodSync, existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { type Certificates, createCertificates } from './certificates';
import { Child, run } from './child';
import { tempFolder } from './folders';
import { Management, type VhostOptions } from './management';
import { freePort, isListening, LOOPBACK } from './ports';
import { condaEnvironment, requireProgram } from './programs';

export interface RabbitMqOptions {
  /** More lines for rabbitmq.conf. */
  config?: string[];
  /** Also listen for AMQP over TLS, with a certificate from a private CA: see `RabbitMq.tls`. */
  tls?: boolean;
  /** RabbitMQ 4, the default, or Debian's RabbitMQ 3. */
  installation?: 'rabbitmq' | 'rabbitmq-3';
}

type Tls = Certificates & { port: number; url: string };

const guestUrl = (scheme: string, port: number) => `${scheme}://guest:guest@${LOOPBACK}:${port}`;

/** One broker node. It keeps its ports and its data over `stop`, `kill` and `start`. */
export class RabbitMq {
  /** The vhost "/" as guest. */
  readonly url: string;
  private server!: Child;

  constructor(
    readonly nodeName: string,
    readonly port: number,
    readonly management: Management,
    readonly tls: Tls | undefined,
    private readonly scripts: string,
    private readonly env: NodeJS.ProcessEnv,
  ) {
    this.url = guestUrl('amqp', port);
  }

  get pid(): number {
    return this.server.pid;
  }

  /** What the node has logged since its last start. */
  get log(): string {
    return this.server.stdout;
  }

  async start(): Promise<void> {
    this.server = new Child(join(this.scripts, 'rabbitmq-server'), [], { env: this.env, cwd: this.env.HOME });
    // The listeners come up one after another.
    const isUp = async () =>
      (await isListening(this.port)) &&
      (!this.tls || (await isListening(this.tls.port))) &&
      this.management.request('GET', 'whoami');
    await this.server.waitFor(isUp, { timeoutMs: 180_000, intervalMs: 50 });
  }

  /** An orderly shutdown. */
  async stop(): Promise<void> {
    await this.server.stop();
  }

  /** SIGKILL. */
  async kill(): Promise<void> {
    await this.server.kill();
  }

  async restart(): Promise<void> {
    await this.stop();
    await this.start();
  }

  /** Cuts this node off from the others of its cluster, by a cookie that they refuse. Gives the way back. */
  async isolate(others: RabbitMq[]): Promise<() => Promise<void>> {
    const names = others.map(({ nodeName }) => `'${nodeName}'`).join(',');
    const withEach = async (steps: string) =>
      void (await this.ctl('eval', `[{${steps}} || N <- [${names}]].`));
    await withEach('erlang:set_cookie(N, apart), erlang:disconnect_node(N)');
    return () => withEach('erlang:set_cookie(N, erlang:get_cookie()), net_kernel:connect_node(N)');
  }

  /** Runs rabbitmqctl against this node. That takes a second; `management` is quicker. */
  ctl(...args: string[]): Promise<string> {
    return run(join(this.scripts, 'rabbitmqctl'), ['-q', ...args], { env: this.env });
  }

  newVhost(options?: VhostOptions): Promise<string> {
    return this.management.newVhost(this.url, options);
  }
}

/** What the nodes of a cluster share: the installation, the Erlang cookie and a private port mapper. */
async function startErlang({ installation = 'rabbitmq' }: RabbitMqOptions) {
  const scripts = dirname(await requireProgram(installation));
  const home = tempFolder({ '.erlang.cookie': randomUUID() });
  chmodSync(join(home, '.erlang.cookie'), 0o400);
  const ownErlang = join(condaEnvironment(installation), 'bin');
  const epmdPort = await freePort();
  const env = {
    PATH: existsSync(ownErlang) ? ownErlang + delimiter + process.env.PATH : process.env.PATH,
    HOME: home,
    LANG: 'C.UTF-8',
    ERL_EPMD_ADDRESS: LOOPBACK,
    ERL_EPMD_PORT: String(epmdPort),
    // Every Erlang VM reads this, rabbitmqctl's too.
    ERL_AFLAGS: '-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}',
  };
  await new Child('epmd', [], { env }).waitFor(() => isListening(epmdPort));
  return { scripts, env };
}

async function createNode(
  name: string,
  erlang: Awaited<ReturnType<typeof startErlang>>,
  options: RabbitMqOptions,
): Promise<RabbitMq> {
  const [port, managementPort, tlsPort] = [await freePort(), await freePort(), await freePort()];
  const tls = options.tls
    ? { ...(await createCertificates()), port: tlsPort, url: guestUrl('amqps', tlsPort) }
    : undefined;
  const config = [
    `listeners.tcp.1 = ${LOOPBACK}:${port}`,
    `management.tcp.ip = ${LOOPBACK}`,
    `management.tcp.port = ${managementPort}`,
    // Without the collector the API reports the present state, not that of some seconds ago.
    'management_agent.disable_metrics_collector = true',
    'management.enable_queue_totals = true',
    ...(tls
      ? [
          `listeners.ssl.1 = ${LOOPBACK}:${tls.port}`,
          `ssl_options.cacertfile = ${tls.caFile}`,
          `ssl_options.certfile = ${tls.certFile}`,
          `ssl_options.keyfile = ${tls.keyFile}`,
        ]
      : []),
    ...(options.config ?? []),
  ];
  const folder = tempFolder({ 'rabbitmq.conf': config.join('\n') + '\n', plugins: '[rabbitmq_management].' });
  return new RabbitMq(
    name,
    port,
    new Management(`http://${LOOPBACK}:${managementPort}`),
    tls,
    erlang.scripts,
    {
      ...erlang.env,
      RABBITMQ_NODENAME: name,
      RABBITMQ_DIST_PORT: String(await freePort()),
      RABBITMQ_CONFIG_FILE: join(folder, 'rabbitmq.conf'),
      RABBITMQ_ADVANCED_CONFIG_FILE: join(folder, 'none.config'),
      RABBITMQ_CONF_ENV_FILE: join(folder, 'none.conf'),
      RABBITMQ_ENABLED_PLUGINS_FILE: join(folder, 'plugins'),
      RABBITMQ_MNESIA_BASE: join(folder, 'data'),
      RABBITMQ_LOG_BASE: folder,
      RABBITMQ_LOGS: '-',
      // Unbound schedulers, since several brokers share the cores.
      RABBITMQ_SCHEDULER_BIND_TYPE: 'u',
      // Makes the script exec the VM, so that signals reach the broker itself.
      RUNNING_UNDER_SYSTEMD: 'true',
    },
  );
}

/** A broker of your own, for tests that break or configure it. Other tests use `newVhost`. */
export async function startRabbitMq(options: RabbitMqOptions = {}): Promise<RabbitMq> {
  const node = await createNode('rabbit@localhost', await startErlang(options), options);
  await node.start();
  return node;
}

/** A cluster of three nodes. */
export async function startRabbitMqCluster(options: RabbitMqOptions = {}): Promise<RabbitMq[]> {
  const erlang = await startErlang(options);
  const names = [1, 2, 3].map((number) => `rabbit${number}@localhost`);
  const config = [
    'cluster_formation.peer_discovery_backend = classic_config',
    ...names.map((name, index) => `cluster_formation.classic_config.nodes.${index + 1} = ${name}`),
    ...(options.config ?? []),
  ];
  const nodes = await Promise.all(names.map((name) => createNode(name, erlang, { ...options, config })));
  await Promise.all(nodes.map((node) => node.start()));
  await nodes[0]!.ctl('await_online_nodes', String(nodes.length));
  return nodes;
}
