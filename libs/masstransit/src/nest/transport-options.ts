import type { Bus, BusOptions } from '../bus/bus';
import { type Destination, destination } from '../send/destination';
import { exchangeNameOf } from '../wire/message-type';
import { durableExchange, type Exchange } from '../wire/topology';

/** Either a bus to share, which its owner closes, or the options for one of the transport's own. */
export type TransportOptions = ({ readonly bus: Bus } | BusOptions) & {
  /** Goes before the exchange name of each message type, like a prefixing entity name formatter in .NET. */
  readonly entityPrefix?: string;
};

export function typeExchange(type: string, { entityPrefix = '' }: TransportOptions): Exchange {
  return durableExchange(entityPrefix + exchangeNameOf(type));
}

/** Publishing a type also reaches the consumers of its base types, through bindings that the publisher makes. */
export function typeDestination(
  type: string,
  baseTypes: readonly string[],
  options: TransportOptions,
  whenUnrouted: Destination['whenUnrouted'],
): Destination {
  const exchange = typeExchange(type, options);
  const bases = baseTypes.map((base) => typeExchange(base, options));
  const bindings = bases.map(({ name }) => ({ source: exchange.name, exchange: name }));
  const topology = { exchanges: [exchange, ...bases], bindings };
  return destination({ exchange: exchange.name, topology, whenUnrouted, persistent: true });
}
