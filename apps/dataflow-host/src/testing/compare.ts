import type { CallerAnswer } from '@dataflow-host/dataflow';
import {
  type Json,
  JsonArray,
  JsonNumber,
  JsonObject,
  type NodeInfo,
  parseJson,
  type RejectedRecord,
} from '@dataflow-host/pipeline';
import { abbreviate, changesBetween } from '../text/json-changes';
import { count, printable } from '../text/wording';
import type { SentMessage, SentRequest, Visit } from './stand-ins';
import {
  type ExpectedErrorRecord,
  type ExpectedMessage,
  type ExpectedNode,
  type ExpectedRequest,
  type ExpectedResponse,
  isNamed,
} from './test-file';

/** Each function returns one line for each way in which a run differs from what a test expects. */

/** The order of keys does not matter; the text of numbers does. Nothing expected means anything will do. */
export function compareJson(subject: string, expected: Json | undefined, actual: Json | undefined): string[] {
  if (expected === undefined) return [];
  const show = (value: Json | undefined): string => (value === undefined ? 'nothing' : abbreviate(value));
  return [...changesBetween(expected, actual)].map(({ path, before, after }) => {
    const where = path === '$' ? subject : `${subject} at ${printable(path)}`;
    return `${where}: expected ${show(before)}, but got ${show(after)}`;
  });
}

/** `actual` without the members, at any depth, that `expected` does not have. */
export function trimmedTo(expected: Json | undefined, actual: Json): Json {
  if (expected instanceof JsonArray && actual instanceof JsonArray)
    return JsonArray.of(actual.items.map((item, i) => trimmedTo(expected.items[i], item)));
  if (!(expected instanceof JsonObject && actual instanceof JsonObject)) return actual;
  const kept = actual.entries().filter(([key]) => expected.get(key) !== undefined);
  return JsonObject.fromEntries(kept.map(([key, member]) => [key, trimmedTo(expected.get(key), member)]));
}

export function compareMessages(
  noun: string,
  expected: readonly ExpectedMessage[] | undefined,
  actual: readonly SentMessage[],
  nameOf: (nameOrRtId: string) => string,
): string[] {
  const describe = ({ to, payload }: SentMessage): string => `to ${to}: ${abbreviate(payload)}`;
  return compareLists(noun, expected, actual, describe, (subject, { to, payload }, sent) => [
    ...compareJson(`${subject}, to`, to && nameOf(to), sent.to),
    ...compareJson(`${subject}, payload`, payload, sent.payload),
  ]);
}

export function compareRequests(
  expected: readonly ExpectedRequest[] | undefined,
  actual: readonly SentRequest[],
): string[] {
  const describe = ({ method, url }: SentRequest): string => `${method} ${url.origin}${url.pathname}`;
  return compareLists(
    'request',
    expected,
    actual,
    describe,
    (subject, { method, url, headers, body }, sent) => [
      ...compareJson(`${subject}, method`, method?.toUpperCase(), sent.method),
      ...compareJson(`${subject}, url`, url && (URL.parse(url, sent.url.origin)?.href ?? url), sent.url.href),
      ...[...(headers ?? [])].flatMap(([name, value]) =>
        compareJson(`${subject}, header ${name}`, value, sent.headers.get(name) ?? undefined),
      ),
      ...compareJson(`${subject}, body`, body, bodyOf(sent)),
    ],
  );
}

export function compareErrorRecords(
  expected: readonly ExpectedErrorRecord[],
  actual: readonly RejectedRecord[],
): string[] {
  const describe = ({ record, code, message }: RejectedRecord): string =>
    `${abbreviate(record)} (${code}): ${message}`;
  return compareLists(
    'error record',
    expected,
    actual,
    describe,
    (subject, { record, code, message }, found) => [
      ...compareJson(`${subject}, record`, record, found.record),
      ...compareJson(`${subject}, code`, code, found.code),
      ...(found.message.includes(message ?? '')
        ? []
        : compareJson(`${subject}, message`, message, found.message)),
    ],
  );
}

export function compareNodes(
  expected: readonly ExpectedNode[],
  nodes: readonly NodeInfo[],
  visits: readonly Visit[],
): string[] {
  return expected.flatMap(({ node: name, inputs }) => {
    if (!nodes.some((node) => isNamed(node, name))) return [printable(`The pipeline has no node '${name}'`)];
    const given = visits.filter(({ node }) => isNamed(node, name)).map(({ input }) => input);
    return compareLists(`${printable(name)} input`, inputs, given, abbreviate, (subject, input, found) =>
      compareJson(subject, input, trimmedTo(input, found)),
    );
  });
}

export function compareChanges(expected: readonly Json[] | undefined, actual: readonly Json[]): string[] {
  return compareLists('change', expected, actual, abbreviate, (subject, change, found) =>
    compareJson(subject, change, trimmedTo(change, found)),
  );
}

export function compareResponse(
  { status, headers, body }: ExpectedResponse,
  actual: Omit<CallerAnswer, 'isDocument'>,
): string[] {
  return [
    ...compareJson(
      'response, status',
      status === undefined ? undefined : JsonNumber.integer(status),
      JsonNumber.integer(actual.status),
    ),
    ...[...(headers ?? [])].flatMap(([name, value]) =>
      compareJson(`response, header ${name}`, value, actual.headers?.[name.toLowerCase()]),
    ),
    ...compareJson('response, body', body, actual.body),
  ];
}

function compareLists<Expected, Actual>(
  noun: string,
  expected: readonly Expected[] | undefined,
  actual: readonly Actual[],
  describe: (item: Actual) => string,
  compare: (subject: string, expected: Expected, actual: Actual) => string[],
): string[] {
  if (!expected) return [];
  if (expected.length === actual.length)
    return expected.flatMap((item, i) => compare(`${noun} ${i + 1}`, item, actual[i]!));
  return [
    `expected ${count(expected.length, noun)}, but got ${actual.length}`,
    ...actual.map((item, i) => `  ${i + 1}. ${printable(describe(item))}`),
  ];
}

function bodyOf({ body, headers }: SentRequest): Json | undefined {
  try {
    return body !== undefined && headers.get('content-type')?.includes('json') ? parseJson(body) : body;
  } catch {
    return body;
  }
}
