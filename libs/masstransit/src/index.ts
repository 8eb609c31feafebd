export { RequestTimeoutError, TooLargeError } from '@dataflow-host/common';
export { StoredText } from './storage/stored-text';
export { BrokerConnection, type ConnectionOptions, type ConnectionState } from './broker/broker-connection';
export { heartbeatSecondsOf } from './broker/broker-url';
export { hasLostRace, lockWith } from './broker/channel-lock';
export { outlastDeadNode } from './broker/dead-node';
export { declare, keepDeclared } from './broker/declare';
export { exchangeExists, inspectQueue } from './broker/inspect';
export { keepOpen } from './broker/keep-open';
export type { Cancellation, OpenChannel } from './broker/open-channel';
export { Bus, type BusOptions } from './bus/bus';
export { ReplyCode, RequestFaultError, TransportError } from './wire/errors';
export {
  Consume,
  type EventContract,
  eventContract,
  type RequestContract,
  requestContract,
} from './nest/contract';
export { MassTransitClient } from './nest/masstransit.client';
export { MassTransitContext } from './nest/masstransit.context';
export { MassTransitServer, type MassTransitServerOptions } from './nest/masstransit.server';
export type { MassTransitPattern } from './nest/pattern';
export type { TransportOptions } from './nest/transport-options';
export { AckBatcher } from './receive/ack-batcher';
export { AttemptJournal, journalQueueOf } from './receive/attempt-journal';
export type { ConsumeContext } from './receive/consume-context';
export { CrashGuard } from './receive/crash-guard';
export type { Delivery, DeliveryOutcome } from './receive/delivery';
export { Dispatcher } from './receive/dispatcher';
export type { EndpointOptions, FailurePolicy, MessageHandler } from './receive/endpoint-options';
export { delayQueueOf, redeliveriesOf } from './receive/redelivery';
export type { EndpointState, ReceiveEndpoint } from './receive/receive-endpoint';
export { type Destination, destination, queueDestination } from './send/destination';
export {
  copyOf,
  deliveryCount,
  fingerprint,
  freshCopyOf,
  identityOf,
  isNearDeliveryLimit,
} from './wire/copy';
export {
  type Envelope,
  type Frame,
  type OutgoingMessage,
  readEnvelope,
  TRACE_HEADER,
  unreadable,
  writeEnvelope,
} from './wire/envelope';
export { faultHeaders, readSetAsideHeaders, REDELIVERY_COUNT } from './wire/fault';
export { fieldReader, isPlainObject, type PlainObject, textOrUndefined } from './wire/fields';
export { MessageTypes, TypeMap } from './wire/message-type';
export {
  CLASSIC,
  durableEndpoint,
  durableExchange,
  mergeTopologies,
  exclusiveQueue,
  temporaryExchange,
  type Topology,
} from './wire/topology';
