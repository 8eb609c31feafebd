import { unescape } from 'node:querystring';
import { unreadable } from './envelope';
import { endpoint, type Exchange, type Topology } from './topology';

export interface Address {
  readonly exchange: Exchange;
  /** A message must reach a queue, so it is tried again while none is bound. */
  readonly isQueue: boolean;
  /** What a sender declares for it. */
  readonly topology: Topology;
}

const ADDRESS = /^(?:(queue|exchange):|(?:rabbitmq|amqp)s?:\/\/[^/?]*\/(?:[^?]*\/)?)([^/?]+)(?:\?(.*))?$/is;
const NAME = /^[\p{L}\p{N}_.:-]+$/u;

/** Reads `queue:name`, `exchange:name` or `rabbitmq://host/vhost/name`. As in MassTransit, the host is ignored. */
export function parseAddress(address: string): Address {
  const [, scheme, path, query] = ADDRESS.exec(address) ?? [];
  const name = unescape(path ?? '');
  if (!NAME.test(name) || Buffer.byteLength(name) > 255) {
    const shown = address.replace(/\/\/[^/]*@/, '//').slice(0, 300);
    throw unreadable(`${JSON.stringify(shown)} is no queue:, exchange: or rabbitmq:// address`);
  }
  const options = new Map([...new URLSearchParams(query)].map(([key, value]) => [key.toLowerCase(), value]));
  const flag = (key: string, otherwise: boolean) =>
    options.has(key) ? options.get(key)?.toLowerCase() === 'true' : otherwise;

  const temporary = flag('temporary', false);
  const flags = { durable: flag('durable', !temporary), autoDelete: flag('autodelete', temporary) };
  const exchange = { name, type: options.get('type') ?? 'fanout', ...flags };
  const isQueue = flag('bind', scheme?.toLowerCase() === 'queue');
  // A transient queue is left to its consumer: RabbitMQ 4.3 drops the connection of whoever declares a shared one.
  const withQueue = isQueue && flags.durable;
  const queue = { name: options.get('queue') ?? name, ...flags };
  return { exchange, isQueue, topology: withQueue ? endpoint(exchange, queue) : { exchanges: [exchange] } };
}

/** Holds no credentials. */
export function formatAddress(brokerUrl: string, name: string, temporary: boolean): string {
  const { host, pathname } = new URL(brokerUrl);
  const vhost = /^(\/|\/%2f)?$/i.test(pathname) ? '' : pathname;
  return `rabbitmq://${host}${vhost}/${name}${temporary ? '?temporary=true' : ''}`;
}
