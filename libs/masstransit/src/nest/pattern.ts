import { type Destination, destination } from '../send/destination';
import { parseAddress } from '../wire/address';
import type { OutgoingMessage } from '../wire/envelope';
import { guidOrUndefined, type PlainObject } from '../wire/fields';
import { MessageTypes } from '../wire/message-type';
import { type TransportOptions, typeDestination } from './transport-options';

/** The long form of a pattern. The short form is the message type alone. */
export interface MassTransitPattern {
  readonly type: string;
  /** Further types that the message counts as. */
  readonly baseTypes?: readonly string[];
  /** Such as `queue:orders`. Without one, the message is published by its type. */
  readonly address?: string;
  readonly headers?: PlainObject;
  /** A GUID that ties the message to others, such as those of one saga. */
  readonly correlationId?: string;
  /** How long to wait for the response to a request, or for the confirm of an event. */
  readonly timeoutMs?: number;
}

const DEFAULT_TIMEOUT_MS = 30_000;

/** Where a pattern leads, and the message for it. `inherited` are the headers of the message that caused it. */
export function prepare(
  pattern: string | MassTransitPattern,
  data: unknown,
  options: TransportOptions,
  whenUnrouted: Destination['whenUnrouted'],
  inherited?: PlainObject,
) {
  const long: MassTransitPattern = typeof pattern === 'string' ? { type: pattern } : pattern;
  const { type, baseTypes = [], address, correlationId, timeoutMs = DEFAULT_TIMEOUT_MS } = long;
  // MassTransit would set the message aside, where its sender never sees it.
  if (correlationId !== undefined && !guidOrUndefined(correlationId))
    throw new TypeError(`A correlationId must be a GUID, not ${JSON.stringify(correlationId)}`);
  const headers = inherited ? { ...inherited, ...long.headers } : long.headers;
  const message: OutgoingMessage = {
    types: new MessageTypes(type, ...baseTypes),
    json: JSON.stringify(data),
    headers,
  };
  const to = address
    ? addressDestination(address, whenUnrouted)
    : typeDestination(type, baseTypes, options, whenUnrouted);
  return { to, message, timeoutMs, correlationId };
}

function addressDestination(address: string, whenUnrouted: Destination['whenUnrouted']): Destination {
  const { exchange, isQueue, topology } = parseAddress(address);
  return destination({
    exchange: exchange.name,
    topology,
    whenUnrouted: isQueue ? 'retry' : whenUnrouted,
    persistent: exchange.durable,
  });
}
