/** Thrown by the handler of an event whose failure may pass. See `EventDelivery.mayRedeliver`. */
export class RedeliverError extends Error {
  override readonly name = 'RedeliverError';
}
