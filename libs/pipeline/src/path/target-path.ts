import { describeJson } from '../document/describe-json';
import type { Json } from '../document/json';
import { JsonArray } from '../document/json-array';
import { JsonObject } from '../document/json-object';
import { ensureRoomToExpand } from '../document/text-length';
import { DataError } from '../errors';
import type { ParsedPath } from './parse-path';
import { Path } from './path';
import { childAt, type DefiniteStep } from './path-step';

/** Writing past an array's end pads it with nulls, so the index needs a bound. */
const HIGHEST_INDEX = 1_000_000;

/** Joined text takes no memory until it is read, so a long one is checked where it is stored. */
const LONGEST_UNCHECKED_TEXT = 2 ** 20;

/** Where a write finds the containers on its way that its own document lacks. */
export interface Inheritance {
  inherited(path: Path): Json | undefined;
}

/** A path that names exactly one place, and so can be written to. */
export class TargetPath extends Path {
  static override readonly root: TargetPath = new TargetPath('$');

  declare readonly steps: readonly DefiniteStep[];
  /** The paths of the containers on the way, outermost first. */
  private readonly ancestors: readonly Path[];

  constructor(text: string, parsed?: ParsedPath) {
    super(text, parsed);
    if (
      !this.isDefinite ||
      this.steps.some((step) => typeof step === 'number' && (step < 0 || step > HIGHEST_INDEX))
    ) {
      throw new DataError(
        'BAD_PATH',
        `Cannot write to '${text}': a target path takes only names and indexes from 0 to ${HIGHEST_INDEX}`,
      );
    }
    this.ancestors = this.steps.slice(1).map((_, i) => new Path(text, { steps: this.steps.slice(0, i + 1) }));
  }

  /**
   * A copy of `root` with `value` at this path. Missing and null steps on the way become objects.
   * @param ownLevels So many containers on the way, `root` first, have been seen by nobody else and may be changed.
   */
  set(root: Json, value: Json, outer?: Inheritance, ownLevels = 0): Json {
    if (typeof value === 'string' && value.length > LONGEST_UNCHECKED_TEXT) ensureRoomToExpand(value, 2);
    if (this.key !== undefined && root instanceof JsonObject)
      return ownLevels > 0 ? root.amend(this.key, value) : root.with(this.key, value);
    return this.isRoot ? value : this.setFrom(root, 0, value, outer, ownLevels);
  }

  private setFrom(
    container: Json | undefined,
    position: number,
    value: Json,
    outer: Inheritance | undefined,
    ownLevels: number,
  ): Json {
    const step = this.steps[position]!;
    let child = value;
    if (position < this.ancestors.length) {
      const own = childAt(container, step);
      child = this.setFrom(
        own === undefined ? outer?.inherited(this.ancestors[position]!) : own,
        position + 1,
        value,
        outer,
        ownLevels,
      );
      if (child === own) return container!;
    }
    if (typeof step === 'string') {
      const object = container ?? JsonObject.empty;
      if (object instanceof JsonObject)
        return position < ownLevels ? object.amend(step, child) : object.with(step, child);
    } else if (container instanceof JsonArray) return container.with(step, child);
    const needs = typeof step === 'string' ? `'.${step}' needs an object` : `'[${step}]' needs an array`;
    throw new DataError(
      'BAD_TARGET',
      `Cannot write to '${this.text}': ${needs}, but the value there is ${describeJson(container)}`,
    );
  }
}
