const FEWEST_BEFORE_RENEWAL = 64;

/**
 * What is under way, oldest first. A plain `Set` would do, but V8 links each table that it outgrows to the next.
 * Once one of them is old, everything that passes through survives until a full collection. A copy cuts that chain.
 */
export class InFlight<Item, Key = Item> implements Iterable<Item> {
  private items = new Map<Key | Item, Item>();
  private addsLeft = FEWEST_BEFORE_RENEWAL;

  get size(): number {
    return this.items.size;
  }

  /** Not while iterating. */
  add(item: Item, key: Key | Item = item): void {
    if (--this.addsLeft === 0) {
      const renewed = new Map<Key | Item, Item>();
      this.items.forEach((kept, keptKey) => renewed.set(keptKey, kept));
      this.items = renewed;
      this.addsLeft = renewed.size * 4 + FEWEST_BEFORE_RENEWAL;
    }
    this.items.set(key, item);
  }

  get(key: Key): Item | undefined {
    return this.items.get(key);
  }

  delete(key: Key): void {
    this.items.delete(key);
  }

  [Symbol.iterator](): Iterator<Item> {
    return this.items.values();
  }
}
