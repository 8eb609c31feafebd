import { nodeTests } from '../../../../test/conformance/node-tests';

describe('For@1', () => {
  const { fails, gives } = nodeTests('For@1');

  gives(
    'starts from the whole document when its path is null',
    'count: 1, path: $.a',
    '{"a":null}',
    '[{"a":null}]',
  );
  gives(
    'leaves out rounds that end with null',
    "count: 2, transformations: [{ type: WriteJson@1, jsonString: 'null' }]",
    '{}',
    '[]',
  );
  gives('takes a blank countPath as not set', "count: 1, countPath: ''", '{}', '[{}]');
  fails('without a count', 'countPath: $.n', '{"n":null}', "A value is needed at '$.n', but it is null");
  fails('on a count past the limit', 'countPath: $.n', '{"n":9223372036854775807}', 'the limit of 1000000');
});
