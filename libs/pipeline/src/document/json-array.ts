import type { Json } from './json';
import type { TextOrigin } from './json-object';

/** An array. Read from text on first use. */
export class JsonArray {
  static readonly empty = JsonArray.of([]);

  private constructor(
    private knownItems: readonly Json[] | undefined,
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
    return (this.knownItems ??= this.origin!.readItems(this.entry));
  }

  get compactText(): string | undefined {
    return this.origin?.compactText(this.entry);
  }
}
