import type { Json } from '../document/json';
import type { JsonArray } from '../document/json-array';
import { JsonObject } from '../document/json-object';
import type { Path } from '../path/path';
import { childAt, isContainer } from '../path/path-step';
import { type Inheritance, TargetPath } from '../path/target-path';
import type { EffectWatcher } from './effect-watcher';
import type { Run } from './run';

/** What a child context sees beyond its own document. */
export interface Surroundings {
  readonly parent: DataContext;
  /** Members that appear to be part of the child's document, such as ForEach's `$.full`. */
  readonly alias?: JsonObject;
  /** Reads at or below this path never reach the parent. */
  readonly shadowed?: Path;
}

/** The document that nodes work on. Loop rounds get child contexts, whose writes stay their own. */
export class DataContext implements Inheritance {
  /** False in a round of a loop, whose nodes may run many times in one run. */
  isWholeDocument = false;
  /** Of the whole document: what the run began with. */
  input?: Json;
  /** The records that the lines of an origin were last known to follow, if not those of `input`. */
  alignment?: { readonly records: JsonArray; readonly origin: Json };
  /** Present within `Once@1`. A node that makes a context without a parent passes it on. */
  effects: EffectWatcher | undefined;
  /**
   * How many containers on the way to `lastTarget`, the document first, are copies that the last write made and
   * that nobody has asked for since. The next write changes those in place.
   */
  protected ownLevels = 0;
  private lastTarget = TargetPath.root;

  constructor(
    readonly run: Run,
    private document: Json,
    private readonly surroundings?: Surroundings,
  ) {
    this.effects = surroundings?.parent.effects;
  }

  get root(): Json {
    this.ownLevels = 0;
    return this.document;
  }

  set root(value: Json) {
    this.ownLevels = 0;
    this.document = value;
  }

  /** Unlike a look at `root`, this lets the next write do without a copy. */
  get isNull(): boolean {
    return this.document === null;
  }

  /** The first match: in this document, else in the alias, else further out. Null counts as found. */
  read(path: Path): Json | undefined {
    const own = path.first(path.isDefinite ? this.document : this.root);
    if (isContainer(own)) this.ownLevels = Math.min(this.ownLevels, path.steps.length);
    const found = own === undefined ? this.inherited(path) : own;
    if (found !== undefined) this.run.onRead?.(found);
    return found;
  }

  /** Every match in this document and its alias. Never looks further out. */
  select(path: Path): Json[] {
    const matches = path.all(this.viewFor(path));
    if (this.run.onRead) matches.forEach(this.run.onRead);
    return matches;
  }

  /** The value that holds all that `select` finds. While it stays the same, so do the matches. */
  stemOf(path: Path): Json | undefined {
    return path.stem(this.viewFor(path));
  }

  /** Replaces every match, as `select` finds them, with what `change` returns for it. */
  update(path: Path, change: (match: Json) => Json): void {
    const view = this.viewFor(path);
    if (this.run.onRead) path.all(view).forEach(this.run.onRead);
    const changed = path.update(view, change);
    if (view === this.root || path.isRoot) this.root = changed;
    else if (changed !== view) this.root = this.withoutAlias(changed as JsonObject);
  }

  set(path: TargetPath, value: Json): void {
    let shared = Math.min(this.ownLevels, 1);
    while (shared < this.ownLevels && path.steps[shared - 1] === this.lastTarget.steps[shared - 1]) shared++;
    this.document = path.set(this.document, value, this.surroundings && this, shared);
    this.ownLevels = path.steps.length;
    this.lastTarget = path;
  }

  /**
   * The one match that `select` would find for a definite path, if it is within this document. The caller must not
   * keep any container of it, so that the next write can still do without a copy.
   */
  peek(path: Path): Json | undefined {
    return this.run.onRead || (path.isRoot && this.surroundings?.alias)
      ? undefined
      : path.stem(this.document);
  }

  /** This document with its alias as ordinary members. */
  view(): Json {
    const alias = this.surroundings?.alias;
    let view = this.root;
    if (!alias) return view;
    if (view === null) return alias;
    for (const key of alias.keys) {
      if (view instanceof JsonObject && view.get(key) === undefined) view = view.with(key, alias.get(key)!);
    }
    return view;
  }

  inherited(path: Path): Json | undefined {
    if (!this.surroundings) return undefined;
    const { parent, alias, shadowed } = this.surroundings;
    const aliased = alias && path.first(alias);
    if (aliased !== undefined) return aliased;
    return shadowed && path.startsWith(shadowed) ? undefined : parent.read(path);
  }

  /** Takes out of a changed view the members that it still shares with the alias. */
  private withoutAlias(view: JsonObject): Json {
    let own = view;
    for (const [key, value] of this.surroundings!.alias!.entries()) {
      if (view.get(key) === value && childAt(this.root, key) === undefined) own = own.without(key);
    }
    return own;
  }

  private viewFor(path: Path): Json {
    const [start] = path.steps;
    const startsElsewhere = typeof start === 'string' && this.surroundings?.alias?.get(start) === undefined;
    return startsElsewhere ? this.root : this.view();
  }
}
