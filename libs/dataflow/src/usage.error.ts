/** A choice of files, pipelines or settings that cannot be met. */
export class UsageError extends Error {
  override readonly name = 'UsageError';
  readonly code = 'BAD_USAGE';
}
