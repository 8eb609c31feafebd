import { nodeTests } from '../../../../test/conformance/node-tests';

const MARK = "transformations: [{ type: WriteJson@1, jsonString: 'true' }]";

describe('If@1', () => {
  const { fails, gives, notes, refuses } = nodeTests('If@1');

  gives('takes null and missing as equal to no value', `path: $.a, ${MARK}`, '{"a":null}', 'true');
  gives(
    'reads a pattern from the document',
    `path: $.a, operator: RegexMatch, valuePath: $.p, ${MARK}`,
    '{"a":"ab","p":"^a"}',
    'true',
  );
  gives(
    'compares a whole double without its .0',
    `path: $.a, valueType: Double, operator: EndsWith, value: 6, ${MARK}`,
    '{"a":16.0}',
    'true',
  );
  gives(
    'takes NaN as equal to itself',
    `path: $.a, valueType: Double, value: NaN, ${MARK}`,
    '{"a":"NaN"}',
    'true',
  );
  for (const operator of ['LessThan', 'LessEqualsThan', 'GreaterThan', 'GreaterEqualsThan'])
    for (const input of ['{"a":1}', '{"a":null,"b":1}', '{"a":"NaN","b":1}', '{"a":1,"b":"NaN"}'])
      gives(
        `finds no ${operator} in ${input}`,
        `path: $.a, valuePath: $.b, valueType: Double, operator: ${operator}, ${MARK}`,
        input,
        input,
      );
  notes(
    'a right side that may be missing',
    'operator: GreaterThan, valuePath: $.b',
    'greater than a missing',
  );
  gives(
    'searches the text of a date',
    `path: $.a, valueType: DateTime, operator: Contains, value: 2026-05-04, ${MARK}`,
    '{"a":"2026-05-04"}',
    'true',
  );
  fails(
    'on a value of another type',
    'path: $.a, value: x',
    '{"a":1}',
    "Expected text at '$.a', but found the number 1",
  );
  fails(
    'on a malformed pattern in the document',
    'path: $.a, operator: RegexMatch, valuePath: $.a',
    '{"a":"("}',
    "')' is missing",
  );
  refuses('with a malformed pattern', "operator: RegexMatch, value: '[a'", "']' is missing");
  refuses('with a literal of another type', 'valueType: Int, value: five', "'five' is not a whole number");
  refuses('with a type that it cannot compare', 'valueType: Record', 'does not take the type Record');
  refuses('with a misspelled type', 'valueType: Integr', "Enum. Did you mean 'Integer'?");
  refuses('with null as its type', 'valueType: ~', 'does not take the type null');
  notes('a path that is more than names and indexes', "path: '$.a[*].b'", 'only as names and indexes');
  notes('nothing about an ordinary path', "path: '$.a[0].b'");
});
