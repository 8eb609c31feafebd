import { nodeTests } from '../../../../test/conformance/node-tests';

describe('Math@1', () => {
  const { fails, gives, notes, refuses } = nodeTests('Math@1');

  gives(
    'skips text that is plainly no number',
    'itemPath: a, value: 2',
    '{"a":"one, two"}',
    '{"a":"one, two"}',
  );
  gives('needs no operand without a match', "path: '$.xs[*]', itemPath: a, valuePath: $.f", '{}', '{}');
  gives(
    'rounds a huge number to itself',
    'itemPath: a, itemTargetPath: a, operation: Round, decimalPlaces: 15',
    '{"a":1e300}',
    '{"a":1E+300}',
  );
  fails(
    'on a number in another notation, and names the match',
    "path: '$.xs[*]', itemPath: a, value: 2",
    '{"xs":[{"a":1},{"a":"1.234,5"}]}',
    'found the text "1.234,5" (in $.xs[1])',
  );
  fails(
    'without its operand',
    'itemPath: a, value: 1, valuePath: $.f',
    '{"a":1}',
    "A value is needed at '$.f'",
  );
  refuses('with too many decimal places', 'itemPath: a, operation: Round, decimalPlaces: 16', 'from 0 to 15');
  notes(
    'that no match ends the pipeline',
    "path: '$.xs[*]', itemPath: a, value: 2",
    'skips the following nodes',
  );
});
