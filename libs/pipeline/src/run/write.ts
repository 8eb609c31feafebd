import { describeJson } from '../document/describe-json';
import type { Json } from '../document/json';
import { JsonArray } from '../document/json-array';
import { JsonObject } from '../document/json-object';
import { DataError } from '../errors';
import type { TargetPath } from '../path/target-path';
import type { DataContext } from './data-context';

export const DOCUMENT_MODES = ['Extend', 'Replace'] as const;
export const WRITE_MODES = ['Overwrite', 'Append', 'Prepend', 'Merge'] as const;
export const VALUE_KINDS = ['Simple', 'Array'] as const;

/** So many keys are merged one by one, which does not copy a large object. */
const FEW_KEYS = 16;

export interface WriteSettings {
  readonly targetPath: TargetPath;
  readonly documentMode: (typeof DOCUMENT_MODES)[number];
  readonly targetValueWriteMode: (typeof WRITE_MODES)[number];
  readonly targetValueKind: (typeof VALUE_KINDS)[number];
}

export type Writer = (context: DataContext, value: Json) => void;

/** Stores a node's result as its write options say. */
export function compileWriter(settings: WriteSettings): Writer {
  const { targetPath, documentMode, targetValueWriteMode: mode, targetValueKind } = settings;
  const replaces = documentMode === 'Replace';
  const wraps = targetValueKind === 'Array' && !targetPath.isRoot;

  return (context, value) => {
    // A replaced root counts as missing, so that Append there starts a new array.
    if (replaces) context.root = targetPath.isRoot ? null : JsonObject.empty;
    if (mode === 'Overwrite') context.set(targetPath, wraps ? JsonArray.of([value]) : value);
    else {
      const existing = context.read(targetPath) ?? null;
      context.set(
        targetPath,
        mode === 'Merge' ? merged(existing, value, settings) : extended(existing, value, settings),
      );
    }
  };
}

function extended(existing: Json, value: Json, settings: WriteSettings): Json {
  if (existing === null && value === null) return JsonArray.empty;
  const added = value instanceof JsonArray ? value : JsonArray.of([value]);
  if (existing === null) return added;
  if (!(existing instanceof JsonArray)) throw mismatch(settings, 'an array at the target', existing);
  return existing.spliced(settings.targetValueWriteMode === 'Append' ? existing.length : 0, 0, added.items);
}

function merged(existing: Json, value: Json, settings: WriteSettings): Json {
  if (!(value instanceof JsonObject)) throw mismatch(settings, 'an object to write', value);
  if (existing === null) return value;
  if (!(existing instanceof JsonObject)) throw mismatch(settings, 'an object at the target', existing);
  if (value.keys.length > FEW_KEYS) return JsonObject.fromEntries(existing.entries().concat(value.entries()));
  return value.entries().reduce((object, [key, member]) => object.with(key, member), existing);
}

function mismatch(
  { targetPath, targetValueWriteMode }: WriteSettings,
  needed: string,
  found: Json,
): DataError {
  return new DataError(
    'BAD_TARGET',
    `Cannot write to '${targetPath.text}': write mode ${targetValueWriteMode} needs ${needed}, but found ${describeJson(found)}`,
  );
}
