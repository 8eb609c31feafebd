import { type Change, type Kept, type KeyStore, mayReplace } from './key-store';

/** One space that lasts for one run, which must leave the real store alone. */
export class MemoryStore implements KeyStore {
  private readonly versions = new Map<string, string>();

  constructor(private readonly values = new Map<string, string>()) {}

  read(_space: string, keys: readonly string[]): Promise<(Kept | undefined)[]> {
    return Promise.resolve(keys.map((key) => this.keptAt(key)));
  }

  write(_space: string, change: Change): Promise<boolean> {
    const { key, value, version, keepMs } = change;
    if (!mayReplace(change, this.keptAt(key))) return Promise.resolve(false);
    this.versions.set(key, version);
    if (keepMs > 0) this.values.set(key, value);
    else this.values.delete(key);
    return Promise.resolve(true);
  }

  private keptAt(key: string): Kept | undefined {
    const value = this.values.get(key);
    return value === undefined ? undefined : { value, version: this.versions.get(key) ?? '' };
  }
}
