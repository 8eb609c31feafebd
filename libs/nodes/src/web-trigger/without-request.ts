import { isContainer, type Json, JsonArray, JsonObject } from '@dataflow-host/pipeline';

const REQUEST_MEMBERS = new Set(
  'path method principal headers body bodyEncoding query files formData contentType contentLength'.split(' '),
);

/** `document` without the request's members, and without whole copies of its headers or its principal at any depth. */
export function withoutRequest(document: Json, input: JsonObject): Json {
  const hidden = [input.get('headers'), input.get('principal')];
  const stays = (value: Json): boolean =>
    !hidden.some((original) => original !== undefined && isEqual(original, value));
  const trim = (value: Json): Json => {
    if (!isContainer(value)) return value;
    if (value instanceof JsonArray) return JsonArray.of(value.items.filter(stays).map(trim));
    return JsonObject.fromEntries(
      value.entries().flatMap(([key, member]) => (stays(member) ? [[key, trim(member)] as const] : [])),
    );
  };
  if (!stays(document)) return JsonObject.empty;
  if (!(document instanceof JsonObject)) return trim(document);
  return trim(JsonObject.fromEntries(document.entries().filter(([key]) => !REQUEST_MEMBERS.has(key))));
}

/** Enough for headers and principals, which hold no numbers. */
function isEqual(a: Json, b: Json | undefined): boolean {
  if (a instanceof JsonArray && b instanceof JsonArray)
    return a.items.length === b.items.length && a.items.every((item, i) => isEqual(item, b.items[i]));
  if (a instanceof JsonObject && b instanceof JsonObject)
    return (
      a.keys.length === b.keys.length && a.entries().every(([key, member]) => isEqual(member, b.get(key)))
    );
  return a === b;
}
