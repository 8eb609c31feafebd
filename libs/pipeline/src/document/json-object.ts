import type { Json } from './json';
import { Shape } from './shape';

/** A container that still stands in the text that it was read from. */
export interface TextOrigin {
  /** The container's text, unless it may have repeated keys and must be written anew. */
  compactText(entry: number): string | undefined;
  readMembers(entry: number): JsonObject;
  readItems(entry: number): Json[];
  /** Of an array. */
  lengthOf(entry: number): number;
  /** How many levels the container has at most, itself included. */
  mostLevels(entry: number): number;
}

/**
 * A write into a larger container is noted beside it. A loop whose rounds each write into one large value would
 * otherwise copy that value in every round.
 */
export const LARGEST_COPIED = 256;
/** Reads go through the notes one by one, so a container with more of them is copied after all. */
export const MOST_PATCHES = 32;

/** An object that keeps the order of its keys, whatever they look like. Read from text on first use. */
export class JsonObject {
  static readonly empty = new JsonObject(Shape.empty, []);

  protected constructor(
    private knownShape: Shape | undefined,
    private knownValues: readonly Json[] | undefined,
    private readonly origin?: TextOrigin,
    private readonly entry = 0,
  ) {}

  /** The quickest way to build many objects with the same keys. */
  static ofShape(shape: Shape, values: readonly Json[]): JsonObject {
    return new JsonObject(shape, values);
  }

  /** Of a repeated key the last value wins, in the place of the first. */
  static fromEntries(entries: Iterable<readonly [string, Json]>): JsonObject {
    const members = new Map(entries);
    return new JsonObject(Shape.of([...members.keys()]), [...members.values()]);
  }

  /** For keys written in code. Undefined members are left out. */
  static of(members: Readonly<Record<string, Json | undefined>>): JsonObject {
    const [keys, values] = [Object.keys(members), Object.values(members)];
    if (!values.includes(undefined)) return new JsonObject(Shape.of(keys), values as Json[]);
    return new JsonObject(
      Shape.of(keys.filter((_, slot) => values[slot] !== undefined)),
      values.filter((value) => value !== undefined),
    );
  }

  static inText(origin: TextOrigin, entry: number): JsonObject {
    return new JsonObject(undefined, undefined, origin, entry);
  }

  get shape(): Shape {
    return this.knownShape ?? this.read().shape;
  }

  get keys(): readonly string[] {
    return this.shape.keys;
  }

  get values(): readonly Json[] {
    return this.knownValues ?? this.read().values;
  }

  get compactText(): string | undefined {
    return this.origin?.compactText(this.entry);
  }

  /** Present with `compactText`. */
  get mostLevels(): number | undefined {
    return this.origin?.mostLevels(this.entry);
  }

  entries(): [string, Json][] {
    return this.values.map((value, slot) => [this.keys[slot]!, value]);
  }

  get(key: string): Json | undefined {
    const slot = this.shape.slotOf(key);
    return slot < 0 ? undefined : this.values[slot];
  }

  /** A copy with `key` set: in its old place, or last. */
  with(key: string, value: Json): JsonObject {
    if (this.values.length > LARGEST_COPIED) return new PatchedObject(this, key, value, 1);
    return JsonObject.copyOf(this, key, value);
  }

  /** As `with`, for a copy that `with` has just made and that nobody else has seen. Saves copying it once more. */
  amend(key: string, value: Json): JsonObject {
    const { knownShape: shape } = this;
    const values = this.knownValues as Json[] | undefined;
    if (!shape || !values || values.length > LARGEST_COPIED) return this.with(key, value);
    const slot = shape.slotOf(key);
    if (slot < 0) this.knownShape = shape.toggled(key);
    values[slot < 0 ? values.length : slot] = value;
    return this;
  }

  without(key: string): JsonObject {
    const slot = this.shape.slotOf(key);
    return slot < 0 ? this : new JsonObject(this.shape.toggled(key), this.values.toSpliced(slot, 1));
  }

  protected static copyOf(object: JsonObject, key: string, value: Json): JsonObject {
    const { shape, values } = object;
    const slot = shape.slotOf(key);
    const changed = new Array<Json>(slot < 0 ? values.length + 1 : values.length);
    for (let i = 0; i < values.length; i++) changed[i] = values[i]!;
    changed[slot < 0 ? values.length : slot] = value;
    return new JsonObject(slot < 0 ? shape.toggled(key) : shape, changed);
  }

  protected readMembers(): JsonObject {
    return this.origin!.readMembers(this.entry);
  }

  private read(): JsonObject {
    const members = this.readMembers();
    this.knownShape = members.shape;
    this.knownValues = members.values;
    return members;
  }
}

/** A large object with one key set. It is copied only if someone asks for all its members. */
class PatchedObject extends JsonObject {
  constructor(
    private readonly base: JsonObject,
    private readonly key: string,
    private readonly value: Json,
    private readonly depth: number,
  ) {
    super(undefined, undefined);
  }

  override get(key: string): Json | undefined {
    return key === this.key ? this.value : this.base.get(key);
  }

  override with(key: string, value: Json): JsonObject {
    if (this.depth === MOST_PATCHES) return JsonObject.copyOf(this, key, value);
    return new PatchedObject(this, key, value, this.depth + 1);
  }

  protected override readMembers(): JsonObject {
    return JsonObject.copyOf(this.base, this.key, this.value);
  }
}
