import type { JsonArray } from './json-array';
import type { JsonNumber } from './json-number';
import type { JsonObject } from './json-object';

/**
 * A value in a document. Values never change, so a copy is the value itself and a write rebuilds only
 * the containers on its way. Where a value may be missing, that is `undefined`.
 */
export type Json = Scalar | JsonArray | JsonObject;

export type Scalar = null | boolean | string | JsonNumber;
