// The face of dataflow-host/masstransit. What is named here must keep working in later releases.
export {
  type ConnectionState,
  type Envelope,
  MassTransitClient,
  MassTransitContext,
  type MassTransitPattern,
  MassTransitServer,
  type MassTransitServerOptions,
  RequestFaultError,
  RequestTimeoutError,
  TooLargeError,
  TransportError,
  type TransportOptions,
} from '@dataflow-host/masstransit';
