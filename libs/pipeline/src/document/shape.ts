const SEARCH_LIMIT = 8;
const MOST_NEIGHBOURS = 16;
const LATEST_SHAPES = 251;
const WRITES_BEFORE_ENCODING = 16;
const LONGEST_ENCODED_LABEL = 256;
/** A larger shape is not worth keeping beyond its document. */
export const LARGEST_CACHED_SHAPE = 256;

/** The ordered keys of an object. Objects with the same keys share one, and with it the work done on it. */
export class Shape {
  static readonly empty = new Shape([]);
  private static readonly latest = new Array<Shape | undefined>(LATEST_SHAPES);

  private slots: Map<string, number> | undefined = undefined;
  private cachedLabels: readonly string[] | undefined = undefined;
  private words: Int32Array | undefined = undefined;
  private writes = 0;
  private knownKeysLength: number | undefined = undefined;
  private neighbours: Map<string, Shape> | undefined = undefined;

  /** @param keys No key twice. */
  constructor(readonly keys: readonly string[]) {}

  /** Loops build object after object with the same keys, so the latest such shape is tried first. */
  static of(keys: readonly string[]): Shape {
    let place = 0;
    for (const key of keys) place = (place * 31 + key.length + 1) % LATEST_SHAPES;
    const latest = Shape.latest[place];
    if (latest?.keys.length === keys.length && keys.every((key, slot) => key === latest.keys[slot]))
      return latest;
    const shape = new Shape(keys);
    if (keys.length <= LARGEST_CACHED_SHAPE) Shape.latest[place] = shape;
    return shape;
  }

  /** The JSON text before each value: `{"a":`, `,"b":` and so on. */
  get labels(): readonly string[] {
    // Joined rather than concatenated, which gives flat strings that are quick to copy.
    return (this.cachedLabels ??= this.keys.map((key, slot) =>
      [slot ? ',' : '{', JSON.stringify(key), ':'].join(''),
    ));
  }

  /**
   * The labels in UTF-8, for copying four bytes at a time: the length of each, and then its words. Undefined until
   * enough objects of this shape have been written to make it worth while.
   */
  labelWords(objects: number): Int32Array | undefined {
    if (this.writes < WRITES_BEFORE_ENCODING && (this.writes += objects) >= WRITES_BEFORE_ENCODING)
      this.words = wordsOf(this.labels);
    return this.words;
  }

  /** The length of all keys together. */
  get keysLength(): number {
    return (this.knownKeysLength ??= this.keys.reduce((sum, key) => sum + key.length, 0));
  }

  slotOf(key: string): number {
    const { keys } = this;
    if (keys.length > SEARCH_LIMIT) return (this.slots ??= slotsOf(keys)).get(key) ?? -1;
    for (let slot = 0; slot < keys.length; slot++) if (keys[slot] === key) return slot;
    return -1;
  }

  /** This shape without `key` if it has it, and else with `key` last. */
  toggled(key: string): Shape {
    return this.neighbours?.get(key) ?? this.newNeighbour(key);
  }

  private newNeighbour(key: string): Shape {
    const { keys } = this;
    const slot = this.slotOf(key);
    const neighbour = new Shape(slot < 0 ? [...keys, key] : keys.toSpliced(slot, 1));
    if (!this.neighbours || this.neighbours.size === MOST_NEIGHBOURS) this.neighbours = new Map();
    if (keys.length < LARGEST_CACHED_SHAPE) this.neighbours.set(key, neighbour);
    return neighbour;
  }
}

function wordsOf(labels: readonly string[]): Int32Array | undefined {
  if (labels.some(({ length }) => length > LONGEST_ENCODED_LABEL)) return undefined;
  const words = labels.flatMap((label) => {
    const bytes = Buffer.from(`${label}\0\0\0`);
    return [
      bytes.length - 3,
      ...Array.from({ length: bytes.length >> 2 }, (_, i) => bytes.readInt32LE(i * 4)),
    ];
  });
  return Int32Array.from(words);
}

function slotsOf(keys: readonly string[]): Map<string, number> {
  return new Map(keys.map((key, slot) => [key, slot]));
}

/** The one copy of `key` that V8 keeps for property names. Two such strings are compared by address alone. */
export function interned(key: string): string {
  return Object.keys({ [key]: true })[0]!;
}
