/** Is told of what the nodes within `Once@1` do beyond the document, and so knows whether they can run again. */
export interface EffectWatcher {
  /** What may have had its effect must not be tried again. */
  readonly forbidsRepeats: boolean;
  /**
   * Runs `action`. It has had its effect unless it fails with a `DataError` that is not `mayHaveActed`.
   * @param isIdempotent Running it twice does no harm.
   */
  watch<T>(action: () => T | Promise<T>, isIdempotent?: boolean): Promise<T>;
  /** Says that a node now waits for its destination, and will do nothing until its next `watch`. */
  noteWaiting(): void;
}
