/** What a failed request says about sending it again. */
export type RepositoryFailure =
  /** The service is down, busy or not open to this client. Nothing was stored. */
  | 'away'
  /** The request went out and no usable answer came. A mutation may have been stored. */
  | 'unanswered'
  /** The service has refused what was asked. Nothing was stored. */
  | 'refused';

export class RepositoryError extends Error {
  override readonly name = 'RepositoryError';

  constructor(
    readonly kind: RepositoryFailure,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
