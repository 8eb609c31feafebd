import { nodeTests } from '../../../../test/conformance/node-tests';

describe('Hash@1', () => {
  const { fails, gives } = nodeTests('Hash@1');

  gives(
    'hashes decoded bytes',
    'sourcePath: a, inputFormat: Base64',
    '{"a":"YWJj"}',
    '"900150983cd24fb0d6963f7d28e17f72"',
  );
  fails('on a missing value', 'path: $.o, sourcePath: a', '{"o":{}}', "nothing to hash at 'a' (in $.o)");
});
