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
