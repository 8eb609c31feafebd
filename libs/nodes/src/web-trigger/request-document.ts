import type { IncomingMessage } from 'node:http';
import { type Json, JsonArray, JsonObject } from '@dataflow-host/pipeline';
import { groupBy } from '../shared/group-by';

export type Member = readonly [string, Json];

export const LOGIN_HEADER = /^(?:(?:proxy-)?authorization|cookie)$/;
export const ANY_CREDENTIAL_HEADER =
  /authorization|cookie|token|secret|password|credential|jwt|(?:api|access|auth|functions|subscription)[-_]?key/;
const CREDENTIAL_PARAMETER = /^(?:access_token|api[-_]?key)$/i;

/** A .NET adapter spells standard headers this way, however they were sent, and pipelines rely on it. */
const STANDARD_HEADERS = new Map(
  `Accept Accept-Charset Accept-Encoding Accept-Language Cache-Control Connection Content-Length Content-Type
  Date Expect From Host If-Match If-Modified-Since If-None-Match If-Range If-Unmodified-Since Keep-Alive Origin
  Pragma Range Referer Transfer-Encoding User-Agent Via`
    .split(/\s+/)
    .map((name) => [name.toLowerCase(), name]),
);

/** The input of a run, without the request's credentials. */
export function requestDocument(
  request: IncomingMessage,
  { path, hiddenHeaders }: { readonly path: string; readonly hiddenHeaders: RegExp },
  body: readonly Member[],
): JsonObject {
  let document = JsonObject.empty
    .with('path', path)
    .with('method', request.method!)
    .with('headers', headersOf(request, hiddenHeaders));
  for (const [key, value] of body) document = document.with(key, value);
  const query = queryOf(request.url!);
  return query.length > 0 ? document.with('query', grouped(query)) : document;
}

/** A name that is given several times has an array of its values. */
export function grouped(members: readonly Member[]): JsonObject {
  return JsonObject.fromEntries(
    [...groupBy(members, ([name]) => name)].map(([name, group]) => {
      const values = group.map(([, value]) => value);
      return [name, values.length === 1 ? values[0]! : JsonArray.of(values)];
    }),
  );
}

function headersOf({ rawHeaders }: IncomingMessage, hidden: RegExp): JsonObject {
  const byKey = new Map<string, [string, string]>();
  for (let i = 0; i < rawHeaders.length; i += 2) {
    const name = rawHeaders[i]!;
    const value = rawHeaders[i + 1]!;
    const key = name.toLowerCase();
    const standard = STANDARD_HEADERS.get(key);
    if (!standard && hidden.test(key)) continue;
    const earlier = byKey.get(key);
    if (earlier) earlier[1] += `,${value}`;
    else byKey.set(key, [standard ?? name, value]);
  }
  return JsonObject.fromEntries(byKey.values());
}

function queryOf(url: string): Member[] {
  const start = url.indexOf('?');
  if (start < 0) return [];
  return [...new URLSearchParams(url.slice(start))]
    .filter(([name]) => !CREDENTIAL_PARAMETER.test(name))
    .map(([name, value]) => [name, value.trim() ? value : null]);
}
