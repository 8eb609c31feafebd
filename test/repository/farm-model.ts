export interface Model {
  /** An attribute is a value type, the members of an enum, a record's id, or that id in an array. */
  types: Record<string, { base?: string; attributes: Record<string, any> }>;
  records: Record<string, Record<string, any>>;
  /** `out` and `in` are the navigation names at the origin and at the target. An origin has one target at most. */
  roles: { id: string; origin: string; out: string; target: string; in: string }[];
}

const STATE = { Idle: 0, Running: 2 };

/** The model of the recordings, with a derived type and an association. */
export const FARM: Model = {
  types: {
    'Farm/Pump': {
      attributes: {
        Name: 'STRING',
        Flow: 'DOUBLE',
        Count: 'INT',
        Big: 'INTEGER_64',
        On: 'BOOLEAN',
        Seen: 'DATE_TIME',
        Span: 'TIME_SPAN',
        At: 'DATE_TIME_OFFSET',
        State: STATE,
        Tags: 'STRING_ARRAY',
        Codes: 'INTEGER_ARRAY',
        Place: 'Farm/Place',
        Stops: ['Farm/Place'],
      },
    },
    'Farm/DeepPump': { base: 'Farm/Pump', attributes: { Depth: 'DOUBLE' } },
    'Farm/Field': { attributes: { Name: 'STRING' } },
  },
  records: { 'Farm/Place': { City: 'STRING', Zip: 'INT', State: STATE } },
  roles: [
    { id: 'System/ParentChild', origin: 'Farm/Pump', out: 'Parent', target: 'Farm/Field', in: 'Children' },
  ],
};
