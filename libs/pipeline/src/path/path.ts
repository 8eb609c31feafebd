import type { Json } from '../document/json';
import { JsonArray } from '../document/json-array';
import { JsonObject } from '../document/json-object';
import { DataError } from '../errors';
import { MatchError } from './match-error';
import { type ParsedPath, parsePath } from './parse-path';
import {
  childAt,
  type DefiniteStep,
  DESCENDANTS,
  everyMember,
  isContainer,
  type JsonContainer,
  membersOf,
  type PathStep,
  slotsAt,
} from './path-step';

type Change = (match: Json) => Json;

/** A JSONPath, parsed once. */
export class Path {
  static readonly root: Path = new Path('$');

  readonly steps: readonly PathStep[];
  readonly beyondDialect?: string;
  /** Names and indexes only. */
  readonly isDefinite: boolean;
  private readonly stemLength: number;

  /** Throws `DataError` if `text` is malformed. */
  constructor(
    readonly text: string,
    { steps, beyondDialect }: ParsedPath = parsePath(text),
  ) {
    this.steps = steps;
    this.beyondDialect = beyondDialect;
    const firstOpen = steps.findIndex((step) => typeof step !== 'string' && typeof step !== 'number');
    this.isDefinite = firstOpen < 0;
    this.stemLength = this.isDefinite ? steps.length : firstOpen;
  }

  get isRoot(): boolean {
    return this.steps.length === 0;
  }

  /** Whether this path is `other` or leads into it. */
  startsWith(other: Path): boolean {
    return other.steps.every((step, i) => step === this.steps[i]);
  }

  first(root: Json): Json | undefined {
    if (this.isDefinite) return this.stem(root);
    let value: Json | undefined;
    this.visit(root, 0, (match) => {
      value = match;
      return true;
    });
    return value;
  }

  /** The value that the leading names and indexes lead to. All matches lie within it. */
  stem(root: Json): Json | undefined {
    const { steps } = this;
    let value: Json | undefined = root;
    for (let i = 0; i < this.stemLength && value !== undefined; i++)
      value = childAt(value, steps[i] as DefiniteStep);
    return value;
  }

  all(root: Json): Json[] {
    const matches: Json[] = [];
    this.visit(root, 0, (match) => {
      matches.push(match);
      return false;
    });
    return matches;
  }

  /** A copy of `root` in which each match is replaced by what `change` returns for it. A `DataError` gets the match's place. */
  update(root: Json, change: Change): Json {
    return this.updateFrom(root, 0, change);
  }

  toString(): string {
    return this.text;
  }

  /** Calls `found` with each match until it returns true. */
  private visit(value: Json, position: number, found: (match: Json) => boolean): boolean {
    const step = this.steps[position];
    if (step === undefined) return found(value);
    if (typeof step === 'string' || typeof step === 'number') {
      const child = childAt(value, step);
      return child !== undefined && this.visit(child, position + 1, found);
    }
    if (step === DESCENDANTS && this.visit(value, position + 1, found)) return true;
    if (!isContainer(value)) return false;
    const members = membersOf(value);
    if (step === DESCENDANTS) return members.some((member) => this.visit(member, position, found));
    return step(value).some((slot) => this.visit(members[slot]!, position + 1, found));
  }

  private updateFrom(value: Json, position: number, change: Change): Json {
    const step = this.steps[position];
    if (step === undefined) return change(value);
    if (!isContainer(value)) return value;
    if (typeof step === 'string') {
      if (!(value instanceof JsonObject)) return value;
      const slot = value.shape.slotOf(step);
      if (slot < 0) return value;
      const changed = this.updateMember(value, slot, position + 1, change);
      return changed === value.values[slot] ? value : value.with(step, changed);
    }
    if (step !== DESCENDANTS) return this.updateSlots(value, slotsAt(value, step), position + 1, change);
    // Inner matches first, so that what `change` adds is not searched again.
    return this.updateFrom(
      this.updateSlots(value, everyMember(value), position, change),
      position + 1,
      change,
    );
  }

  private updateSlots(container: JsonContainer, slots: number[], position: number, change: Change): Json {
    const members = membersOf(container);
    let copy: Json[] | undefined;
    for (const slot of slots) {
      const changed = this.updateMember(container, slot, position, change);
      if (changed !== members[slot]) (copy ??= members.slice())[slot] = changed;
    }
    if (!copy) return container;
    return container instanceof JsonObject ? JsonObject.ofShape(container.shape, copy) : JsonArray.of(copy);
  }

  private updateMember(container: JsonContainer, slot: number, position: number, change: Change): Json {
    try {
      return this.updateFrom(membersOf(container)[slot]!, position, change);
    } catch (error) {
      throw error instanceof DataError ? MatchError.within(container, slot, error) : error;
    }
  }
}
