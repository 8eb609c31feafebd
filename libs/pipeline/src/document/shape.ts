const SEARCH_LIMIT = 8;

/** The ordered keys of an object. Objects with the same keys share one, and with it the work done on it. */
export class Shape {
  static readonly empty = new Shape([]);

  private slots?: Map<string, number>;
  private cachedLabels?: readonly string[];
  private lastExtension?: Shape;

  /** @param keys No key twice. */
  constructor(readonly keys: readonly string[]) {}

  /** The JSON text before each value: `{"a":`, `,"b":` and so on. */
  get labels(): readonly string[] {
    // Joined rather than concatenated, which gives flat strings that are quick to copy.
    return (this.cachedLabels ??= this.keys.map((key, slot) =>
      [slot ? ',' : '{', JSON.stringify(key), ':'].join(''),
    ));
  }

  slotOf(key: string): number {
    const { keys } = this;
    if (keys.length > SEARCH_LIMIT) {
      return (this.slots ??= new Map(keys.map((name, slot) => [name, slot]))).get(key) ?? -1;
    }
    for (let slot = 0; slot < keys.length; slot++) if (keys[slot] === key) return slot;
    return -1;
  }

  /** Loops add the same key to object after object, so the last answer is kept. */
  extendedBy(key: string): Shape {
    if (this.lastExtension?.keys[this.keys.length] !== key)
      this.lastExtension = new Shape([...this.keys, key]);
    return this.lastExtension;
  }
}
