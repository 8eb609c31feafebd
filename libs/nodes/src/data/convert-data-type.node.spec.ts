import { nodeTests } from '../../../../test/conformance/node-tests';

describe('ConvertDataType@1', () => {
  const { fails, gives, notes } = nodeTests('ConvertDataType@1');

  gives('skips a missing value', 'path: $.a, targetPath: $.b, valueType: Int, onMissing: Skip', '{}', '{}');
  gives('does not take null for missing', 'path: $.a, valueType: Int, onMissing: Fail', '{"a":null}', 'null');
  for (const [type, zero] of [
    ['Int', '0'],
    ['Int64', '0'],
    ['Double', '0.0'],
    ['Boolean', 'null'],
  ]) {
    for (const input of ['{}', '{"a":null}']) {
      gives(`converts ${input} to null, not ${type}`, `path: $.a, valueType: ${type}`, input, 'null');
      gives(
        `converts ${input} to ${type} ${zero} if told to`,
        `path: $.a, valueType: ${type}, onMissing: Default`,
        input,
        zero,
      );
    }
  }
  notes('that a missing number is 0 there', 'valueType: Double', 'a missing or null value to 0');
  notes('nothing if that is asked for', 'valueType: Double, onMissing: Default');
  gives(
    'rounds 64 bits exactly',
    'path: $.a, valueType: Int64',
    '{"a":9007199254740993.5}',
    '9007199254740994',
  );
  fails(
    'on a missing value if told to',
    'path: $.a, valueType: Int, onMissing: Fail',
    '{}',
    "'$.a', but it is missing",
  );
  fails(
    'on a container',
    'path: $.a, valueType: String',
    '{"a":[]}',
    "Expected a single value at '$.a', but found an array",
  );
  fails(
    'on a date whose day may come first',
    'path: $.a, valueType: DateTime',
    '{"a":"02.01.2026"}',
    'the text "02.01.2026"',
  );
});
