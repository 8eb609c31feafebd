import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { hostname } from 'node:os';
import { backOffMs, ignore, messageOf, within } from '@dataflow-host/common';
import { AmqpConnection } from '@golevelup/nestjs-rabbitmq';
import { Logger } from '@nestjs/common';
import { type ChannelModel, type ConfirmChannel, credentials } from 'amqplib';
import { TransportError } from '../wire/errors';
import { prepare, sever } from './amqplib-internals';
import { HEARTBEAT_SECONDS, logsInByCertificate, withUtf8Login } from './broker-url';
import { OpenChannel } from './open-channel';

export interface ConnectionOptions {
  /** `amqp://` or `amqps://` URLs, tried in turn. */
  readonly urls: readonly string[];
  /** PEM text of a private certificate authority. */
  readonly ca?: string;
  /** PEM text of a client certificate and of its key. With `?auth_mechanism=external` it also is the login. */
  readonly cert?: string;
  readonly key?: string;
  /** Asked before each round of attempts, for credentials that change while the process runs. Must not throw. */
  readonly renew?: () => Pick<ConnectionOptions, 'urls' | 'ca' | 'cert' | 'key'>;
  /** Shown in the broker's list of connections. */
  readonly name?: string;
}

export type ConnectionState = 'connecting' | 'connected' | 'blocked' | 'closed';

const CONNECT_TIMEOUT_MS = 5000;
const CLOSE_TIMEOUT_MS = 1000;
const retrySeconds = (rounds: number) => backOffMs(rounds + 1, 100, 1000) / 1000;

const logger = new Logger('MassTransit');
const silent = { log: ignore, warn: ignore, error: ignore };

/**
 * A connection that golevelup keeps open. It hands out plain channels, because managed ones buffer
 * without limit and send again what their caller has given up on. Emits `change`.
 */
export class BrokerConnection extends EventEmitter {
  state: ConnectionState = 'connecting';
  reason?: string = 'not connected yet';

  private readonly amqp: AmqpConnection;
  private socket?: AbortController;
  private model?: ChannelModel;
  private failures = 0;
  private alarm?: string;

  constructor(
    private readonly options: ConnectionOptions,
    private readonly purpose: string,
  ) {
    super();
    this.setMaxListeners(0);
    const nextSocket = () => (this.socket = new AbortController());
    const connectionOptions = {
      ca: options.ca,
      cert: options.cert,
      key: options.key,
      credentials: options.urls.some(logsInByCertificate) ? credentials.external() : undefined,
      noDelay: true,
      timeout: CONNECT_TIMEOUT_MS,
      highWaterMark: 256 * 1024,
      // amqplib reads this once per attempt. A shared signal would collect a listener from each.
      get signal() {
        return nextSocket().signal;
      },
      clientProperties: { connection_name: `${options.name ?? 'nest'} on ${hostname()} (${purpose})` },
    };
    this.amqp = new AmqpConnection({
      uri: options.urls.map(withUtf8Login),
      logger: silent,
      enableDirectReplyTo: false,
      connectionInitOptions: { wait: false },
      connectionManagerOptions: {
        connectionOptions,
        findServers: () => {
          const { urls, ca, cert, key } = options.renew?.() ?? options;
          Object.assign(connectionOptions, { ca, cert, key });
          return Promise.resolve(urls.map(withUtf8Login));
        },
        heartbeatIntervalInSeconds: HEARTBEAT_SECONDS,
        reconnectTimeInSeconds: retrySeconds(0),
      },
    });
    this.amqp.init().catch(ignore);
    this.amqp.managedChannel.close().catch(ignore);
    this.amqp.managedConnection
      .on('connect', ({ connection, url }) => this.onConnect(connection as unknown as ChannelModel, url))
      .on('connectFailed', ({ err, url }) =>
        this.onDown(`cannot connect to ${hostOf(url)}: ${refusalOf(err)}`),
      )
      .on('disconnect', ({ err }) => this.onDown(`the connection was lost: ${messageOf(err)}`))
      .on('blocked', ({ reason }) => this.onAlarm(`the broker blocks publishers: ${reason}`))
      .on('unblocked', () => this.onAlarm(undefined));
  }

  /** Waits for the connection until `signal` aborts. */
  async open(signal: AbortSignal): Promise<OpenChannel> {
    return new OpenChannel(await (await this.connected(signal)).createChannel());
  }

  async openForConfirms(signal: AbortSignal): Promise<OpenChannel<ConfirmChannel>> {
    return new OpenChannel(await (await this.connected(signal)).createConfirmChannel());
  }

  /** A channel for one short job. Rejects, instead of waiting, once every host has been tried in vain. */
  async openNow(): Promise<OpenChannel> {
    return new OpenChannel(await (await this.connected()).createChannel());
  }

  async use<T>(job: (channel: OpenChannel) => Promise<T>): Promise<T> {
    const channel = await this.openNow();
    try {
      return await job(channel);
    } catch (error) {
      throw channel.reason ?? error;
    } finally {
      await channel.close();
    }
  }

  /** Drops the connection with whatever it has not sent yet; a new one follows. */
  reset(reason: string): void {
    if (this.model) sever(this.model, new Error(reason));
  }

  async close(): Promise<void> {
    if (this.state === 'closed') return;
    const responsive = this.state === 'connected';
    this.change('closed', undefined);
    // Neither a blocked nor a frozen broker answers, and golevelup would wait for it.
    const closing = this.amqp.managedConnection.close().catch(ignore);
    if (responsive) await within(CLOSE_TIMEOUT_MS, closing);
    this.reset('the connection was closed');
    this.socket?.abort();
  }

  private async connected(signal?: AbortSignal): Promise<ChannelModel> {
    for (;;) {
      signal?.throwIfAborted();
      if (this.state === 'closed')
        throw new TransportError('CLOSED', 'The connection to the broker is closed');
      if (this.model) return this.model;
      if (!signal && this.failures > this.options.urls.length) {
        throw new TransportError('UNREACHABLE', `The broker cannot be reached: ${this.reason}`);
      }
      await once(this, 'change', { signal });
    }
  }

  private onConnect(model: ChannelModel, url: unknown): void {
    prepare(model);
    this.model = model;
    this.failures = 0;
    this.amqp.managedConnection.reconnectTimeInSeconds = retrySeconds(0);
    if (this.state === 'closed') return;
    logger.log(`Connected to ${hostOf(url)} for ${this.purpose}`);
    this.change(this.alarm ? 'blocked' : 'connected', this.alarm);
    if (this.alarm) this.awaitEndOfAlarm(model).catch(ignore);
  }

  private onDown(reason: string): void {
    this.model = undefined;
    if (this.state === 'closed') return;
    const rounds = Math.floor(++this.failures / this.options.urls.length);
    this.amqp.managedConnection.reconnectTimeInSeconds = retrySeconds(rounds);
    // Each host's cause is told once per outage.
    if (this.failures <= this.options.urls.length + 1 && reason !== this.reason) {
      logger.warn(`No broker for ${this.purpose}, still trying: ${reason}`);
    }
    this.change('connecting', reason);
  }

  private onAlarm(alarm: string | undefined): void {
    if (alarm === this.alarm) return;
    this.alarm = alarm;
    if (alarm) logger.warn(`Sends wait, because ${alarm}`);
    else logger.log('The broker takes messages again');
    this.change(alarm ? 'blocked' : 'connected', alarm);
  }

  /**
   * A new connection hears of an alarm only by publishing, and that message is then beyond recall.
   * So one goes ahead that has nowhere to go: the broker refuses it as soon as it reads again.
   */
  private async awaitEndOfAlarm(model: ChannelModel): Promise<void> {
    const channel = new OpenChannel(await model.createChannel());
    channel.raw.publish(`alarm-probe-${randomUUID()}`, '', Buffer.from('?'));
    await channel.ended;
    if (this.model === model) this.onAlarm(undefined);
  }

  private change(state: ConnectionState, reason: string | undefined): void {
    if (this.state === 'closed') return;
    this.state = state;
    this.reason = reason;
    this.emit('change');
  }
}

/** amqplib drops the broker's reason if the last step of the handshake, opening the virtual host, fails. */
function refusalOf(error: unknown): string {
  const message = messageOf(error);
  return message.startsWith('Expected ConnectionOpenOk')
    ? 'the virtual host does not exist, is closed to this user, or is at its connection limit'
    : message;
}

function hostOf(url: unknown): string {
  return typeof url === 'string' && URL.canParse(url) ? new URL(url).host : 'the broker';
}
