import type { Json } from '../document/json';
import { JsonArray } from '../document/json-array';
import { JsonObject } from '../document/json-object';

export type JsonContainer = JsonObject | JsonArray;

/** Picks any number of a container's members, by their slots. */
export type Selector = (container: JsonContainer) => number[];

/** `..`: the next step applies to the value itself and to all within it. */
export const DESCENDANTS = Symbol('descendants');

/** A name or an index: selects one value at most. A negative index counts from the end. */
export type DefiniteStep = string | number;

export type PathStep = DefiniteStep | Selector | typeof DESCENDANTS;

export function isContainer(value: Json | undefined): value is JsonContainer {
  return value instanceof JsonObject || value instanceof JsonArray;
}

export function membersOf(container: JsonContainer): readonly Json[] {
  return container instanceof JsonObject ? container.values : container.items;
}

export function childAt(value: Json | undefined, step: DefiniteStep): Json | undefined {
  if (typeof step === 'number') return value instanceof JsonArray ? value.at(step) : undefined;
  if (value instanceof JsonObject) return value.get(step);
  // OctoMesh's type ids are serialized as text, yet real pipelines read these members of them.
  return typeof value === 'string' && (step === 'SemanticVersionedFullName' || step === 'FullName')
    ? value
    : undefined;
}

export function slotsAt(container: JsonContainer, step: DefiniteStep | Selector): number[] {
  if (typeof step === 'function') return step(container);
  if (childAt(container, step) === undefined) return [];
  if (typeof step === 'string') return [(container as JsonObject).shape.slotOf(step)];
  return [step < 0 ? membersOf(container).length + step : step];
}

export const everyMember: Selector = (container) => membersOf(container).map((_, slot) => slot);

export function membersWhere(test: (member: Json) => boolean): Selector {
  return (container) => {
    const members = membersOf(container);
    return everyMember(container).filter((slot) => test(members[slot]!));
  };
}
