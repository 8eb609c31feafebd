import type { Json } from '../document/json';
import { JsonArray } from '../document/json-array';
import { JsonObject } from '../document/json-object';
import { interned } from '../document/shape';
import { ensureRoomToExpand } from '../document/text-length';
import { DataError } from '../errors';
import { ensureRoom } from '../heap';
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

const MATCHES_PER_HEAP_CHECK = 2 ** 15;
const BYTES_PER_SLOT = 8;
const BYTES_PER_CHANGE = 200;

/** A JSONPath, parsed once. */
export class Path {
  static readonly root: Path = new Path('$');

  readonly steps: readonly PathStep[];
  readonly beyondDialect?: string;
  /** Names and indexes only. */
  readonly isDefinite: boolean;
  /** Of a path that is one name, such as the field of a record. */
  readonly key: string | undefined;
  private readonly stemLength: number;
  /** It fans out more than once, and so may meet a shared part any number of times. */
  private readonly canMultiply: boolean;

  /** Throws `DataError` if `text` is malformed. */
  constructor(
    readonly text: string,
    { steps, beyondDialect }: ParsedPath = parsePath(text),
  ) {
    this.steps = steps.map((step) => (typeof step === 'string' ? interned(step) : step));
    this.beyondDialect = beyondDialect;
    const isOpen = (step: PathStep): boolean => typeof step !== 'string' && typeof step !== 'number';
    const firstOpen = steps.findIndex(isOpen);
    this.canMultiply = steps.includes(DESCENDANTS) || steps.findLastIndex(isOpen) > firstOpen;
    this.key = steps.length === 1 && typeof this.steps[0] === 'string' ? this.steps[0] : undefined;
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
    if (this.key !== undefined && root instanceof JsonObject) return root.get(this.key);
    if (this.isDefinite) return this.stem(root);
    this.checkSize(root);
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
    this.checkSize(root);
    const matches: Json[] = [];
    this.visit(root, 0, (match) => {
      if (matches.push(match) % MATCHES_PER_HEAP_CHECK === 0) ensureRoom(matches.length * BYTES_PER_SLOT * 2);
      return false;
    });
    return matches;
  }

  /** A copy of `root` in which each match is replaced by what `change` returns for it. A `DataError` gets the match's place. */
  update(root: Json, change: Change): Json {
    if (this.isDefinite) return this.updateFrom(root, 0, change);
    this.checkSize(root);
    let count = 0;
    return this.updateFrom(root, 0, (match) => {
      if (++count % MATCHES_PER_HEAP_CHECK === 0) ensureRoom(MATCHES_PER_HEAP_CHECK * BYTES_PER_CHANGE);
      return change(match);
    });
  }

  toString(): string {
    return this.text;
  }

  private checkSize(root: Json): void {
    if (this.canMultiply) ensureRoomToExpand(this.stem(root) ?? null, 1);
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
    if (typeof step === 'function') return this.updateSlots(value, step(value), position + 1, change);
    if (step !== DESCENDANTS) return this.updateChild(value, step, position + 1, change);
    // Inner matches first, so that what `change` adds is not searched again.
    return this.updateFrom(
      this.updateSlots(value, everyMember(value), position, change),
      position + 1,
      change,
    );
  }

  private updateChild(container: JsonContainer, step: DefiniteStep, position: number, change: Change): Json {
    const child = childAt(container, step);
    if (child === undefined) return container;
    let changed: Json;
    try {
      changed = this.updateFrom(child, position, change);
    } catch (error) {
      throw placed(error, container, slotsAt(container, step)[0]!);
    }
    if (changed === child) return container;
    if (container instanceof JsonObject) return container.with(step as string, changed);
    return container.with(((step as number) + container.length) % container.length, changed);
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
      throw placed(error, container, slot);
    }
  }
}

function placed(error: unknown, container: JsonContainer, slot: number): unknown {
  return error instanceof DataError ? MatchError.within(container, slot, error) : error;
}
