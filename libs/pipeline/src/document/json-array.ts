import { ensureRoom } from '../heap';
import type { Json } from './json';
import { JsonNumber } from './json-number';
import { LARGEST_COPIED, MOST_PATCHES, type TextOrigin } from './json-object';

const BYTES_PER_SLOT = 8;

/** An array. Read from text on first use. */
export class JsonArray {
  static readonly empty = JsonArray.of([]);

  protected constructor(
    protected knownItems: readonly Json[] | undefined,
    private readonly origin?: TextOrigin,
    private readonly entry = 0,
  ) {}

  /** Keeps `items`, which must not change afterwards. */
  static of(items: readonly Json[]): JsonArray {
    return new JsonArray(items);
  }

  static inText(origin: TextOrigin, entry: number): JsonArray {
    return new JsonArray(undefined, origin, entry);
  }

  get items(): readonly Json[] {
    return (this.knownItems ??= this.read());
  }

  get length(): number {
    return this.origin ? this.origin.lengthOf(this.entry) : this.items.length;
  }

  get compactText(): string | undefined {
    return this.origin?.compactText(this.entry);
  }

  /** Present with `compactText`. */
  get mostLevels(): number | undefined {
    return this.origin?.mostLevels(this.entry);
  }

  /** A negative index counts from the end. */
  at(index: number): Json | undefined {
    return this.items.at(index);
  }

  /** A copy with the item at `index` set. Any gap before it is filled with nulls. */
  with(index: number, item: Json): JsonArray {
    const { length } = this;
    if (index < length) return this.spliced(index, 1, [item]);
    return this.spliced(length, 0, new Array<Json>(index - length + 1).fill(null).fill(item, -1));
  }

  /** A copy in which `added` takes the place of `removed` items from `start` on. */
  spliced(start: number, removed: number, added: readonly Json[]): JsonArray {
    const patched = new PatchedArray(this, start, removed, added, this.patches + 1);
    const isWorthIt = this.length > LARGEST_COPIED && this.patches < MOST_PATCHES;
    return isWorthIt && added.length <= LARGEST_COPIED ? patched : JsonArray.of(patched.items);
  }

  /** @param indexes Ascending. */
  without(indexes: readonly number[]): JsonArray {
    return indexes.length === 0 ? this : JsonArray.of(except(this.items, indexes));
  }

  protected get patches(): number {
    return 0;
  }

  protected read(): readonly Json[] {
    return this.origin!.readItems(this.entry);
  }
}

function except<T>(items: readonly T[], indexes: readonly number[]): T[] {
  const kept = items.slice();
  for (let from = 0, to = 0, next = 0; from < items.length; from++) {
    if (from === indexes[next]) next++;
    else kept[to++] = items[from]!;
  }
  kept.length -= indexes.length;
  return kept;
}

/** Whole numbers that are mostly only carried along, such as the lines of records, and get their text on demand. */
export class IntegerArray extends JsonArray {
  constructor(readonly integers: readonly number[]) {
    super(undefined);
  }

  override get length(): number {
    return this.integers.length;
  }

  override at(index: number): Json | undefined {
    const integer = this.integers.at(index);
    return integer === undefined ? undefined : JsonNumber.integer(integer);
  }

  override without(indexes: readonly number[]): JsonArray {
    return new IntegerArray(except(this.integers, indexes));
  }

  protected override read(): readonly Json[] {
    return this.integers.map((integer) => JsonNumber.integer(integer));
  }
}

/** A large array with a small change. It is copied only if someone asks for all its items. */
class PatchedArray extends JsonArray {
  private readonly size: number;

  constructor(
    private readonly base: JsonArray,
    private readonly start: number,
    private readonly removed: number,
    private readonly added: readonly Json[],
    private readonly depth: number,
  ) {
    super(undefined);
    this.size = base.length - removed + added.length;
  }

  override get length(): number {
    return this.size;
  }

  override at(index: number): Json | undefined {
    const { base, start, removed, added } = this;
    const slot = index < 0 ? this.size + index : index;
    if (slot < start) return slot < 0 ? undefined : base.at(slot);
    return slot < start + added.length ? added[slot - start] : base.at(slot - added.length + removed);
  }

  protected override get patches(): number {
    return this.depth;
  }

  protected override read(): readonly Json[] {
    const { base, start, removed, added } = this;
    ensureRoom(this.size * BYTES_PER_SLOT * 2);
    return base.items.slice(0, start).concat(added, base.items.slice(start + removed));
  }
}
