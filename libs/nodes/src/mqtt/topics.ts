import { DataError, describeJson, type Json, type OptionType, textOf, types } from '@dataflow-host/pipeline';

const LONGEST_TOPIC_BYTES = 65_535;
/** Mosquitto hangs up on a client that sends more. */
const MOST_LEVELS = 200;
/** What MQTT forbids, or lets a broker hang up for. */
const FORBIDDEN = /[\p{Control}\p{Surrogate}\p{Noncharacter_Code_Point}]/u;

function isWellFormed(topic: string): boolean {
  const isShort = topic.length < MOST_LEVELS;
  return (
    topic !== '' &&
    !FORBIDDEN.test(topic) &&
    (isShort || (Buffer.byteLength(topic) <= LONGEST_TOPIC_BYTES && topic.split('/').length <= MOST_LEVELS))
  );
}

/** The topic to publish to. Throws `DataError` if the value is none. */
export function topicOf(value: Json | undefined): string {
  if (typeof value === 'string' && isWellFormed(value) && !/[+#]/.test(value)) return value;
  throw new DataError(
    'INVALID_TOPIC',
    `Expected a topic, which is text without +, # or control characters, but found ${describeJson(value)}`,
  );
}

export const topicName = types.scalarType({ kind: 'text' }, topicOf);

const topicFilter = types.scalarType({ kind: 'text' }, (written) => {
  if (isWellFormed(written) && !/[^/][+#]|\+[^/]|#./.test(written)) return written;
  throw new Error(`'${written}' is no topic filter: + stands for one whole level, and # for all the rest`);
});
const topicFilterList = types.listOf(topicFilter);

/** One filter, or a list of them. */
export const topicFilters: OptionType<string[]> = {
  form: { kind: 'any' },
  read: (yaml, context) =>
    textOf(yaml) === undefined ? topicFilterList.read(yaml, context) : [topicFilter.read(yaml, context)],
};

/**
 * The filters without those that another one includes, since a broker may send a message once for each filter
 * that it matches. Throws if two have only some topics in common.
 */
export function disjointFilters(filters: readonly string[]): string[] {
  let kept: string[] = [];
  for (const filter of filters) {
    if (!kept.some((other) => includes(other, filter)))
      kept = [...kept.filter((other) => !includes(filter, other)), filter];
  }
  for (const [index, filter] of kept.entries()) {
    const other = kept.slice(0, index).find((earlier) => commonFilter(earlier, filter) !== undefined);
    if (other)
      throw new Error(
        `The filters '${other}' and '${filter}' both match '${commonFilter(other, filter)}', so such messages would run twice. ` +
          'Use one wider filter, or filters that have no topic in common',
      );
  }
  return kept;
}

const includes = (wide: string, narrow: string): boolean => commonFilter(wide, narrow) === narrow;

/** The filter for the topics that both match, if there are any. */
function commonFilter(first: string, second: string): string | undefined {
  // A wildcard at the start does not match the broker's own topics, such as $SYS.
  if (first.startsWith('$') !== second.startsWith('$')) return undefined;
  const [a, b] = [first.split('/'), second.split('/')];
  const levels: string[] = [];
  for (let at = 0; at < Math.max(a.length, b.length); at++) {
    const [left, right] = [a[at], b[at]];
    if (left === '#' || right === '#') return [...levels, ...(left === '#' ? b : a).slice(at)].join('/');
    if (left === undefined || right === undefined) return undefined;
    if (left !== right && left !== '+' && right !== '+') return undefined;
    levels.push(left === '+' ? right : left);
  }
  return levels.join('/');
}
