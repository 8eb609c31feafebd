import { type Static, Type } from '@sinclair/typebox';
import { DocumentText, flag, object, oneOf, optional, text, time, whole } from './common.schema';

export const SetAsideView = object(
  {
    id: text(),
    kind: oneOf(
      ['event', 'command', 'execute', 'tick', 'skipped', 'run', 'records'],
      'run is the input of a failed run that no message started; records is a batch of error records',
    ),
    place: text('The queue or file that holds it'),
    reason: text(),
    attempts: optional(whole('How often an event has run, if it was redelivered')),
    time: optional(time()),
    value: DocumentText,
  },
  {
    $id: 'SetAsideView',
    description: 'The value of an unreadable message is its raw body, which need not be JSON',
  },
);
export type SetAsideView = Static<typeof SetAsideView>;

export const SetAsideContent = object(
  {
    value: text('The whole message'),
    input: optional(text('What a replay runs, where that differs: error records go without their errors')),
    isMasked: flag('A secret in it was replaced by ***'),
  },
  { $id: 'SetAsideContent' },
);
export type SetAsideContent = Static<typeof SetAsideContent>;

const filters = {
  filter: optional(text('Only messages whose reason or content holds this text, in any letter case')),
  since: optional(time('Only messages that were set aside at this time or later')),
};

export const SetAsideQuery = Type.Object({
  limit: Type.Integer({ minimum: 1, maximum: 1000, default: 100 }),
  offset: Type.Integer({ minimum: 0, default: 0, description: 'How many matches to pass over' }),
  ...filters,
});
export type SetAsideQuery = Static<typeof SetAsideQuery>;

const CHOICES = [{ ids: Type.Array(text()) }, { all: Type.Literal(true), ...filters }] as const;
const HOW_TO_CHOOSE =
  'Send either {"ids": ["…"]} or {"all": true}, the latter with filter and since if you like';

export const ReplayRequest = Type.Union([Type.Object(CHOICES[0]), Type.Object(CHOICES[1])], {
  $id: 'ReplayRequest',
  description: HOW_TO_CHOOSE,
  not: { type: 'object', required: ['ids', 'all'] },
});
export type ReplayRequest = Static<typeof ReplayRequest>;

/** Unknown members are refused, since a mistyped filter would delete everything. */
export const PurgeRequest = Type.Union([object(CHOICES[0]), object(CHOICES[1])], {
  $id: 'PurgeRequest',
  description: HOW_TO_CHOOSE,
});
export type PurgeRequest = Static<typeof PurgeRequest>;

export const MendedMessage = object(
  { input: text() },
  { $id: 'MendedMessage', description: 'Send the mended document as JSON text, such as {"input": "{}"}' },
);
export type MendedMessage = Static<typeof MendedMessage>;

export const ReplayResult = object({ replayed: whole() }, { $id: 'ReplayResult' });
export type ReplayResult = Static<typeof ReplayResult>;

export const PurgeResult = object({ purged: whole() }, { $id: 'PurgeResult' });
export type PurgeResult = Static<typeof PurgeResult>;
