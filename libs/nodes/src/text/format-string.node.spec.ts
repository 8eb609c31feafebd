import { nodeTests } from '../../../../test/conformance/node-tests';

describe('FormatString@1', () => {
  const { fails, gives, refuses } = nodeTests('FormatString@1');

  gives('leaves other braces alone', "format: '{a} {{$.a}} {$.a'", '{"a":1}', '"{a} {1} {$.a"');
  fails('on a missing value', "format: '{$.a}'", '{}', "A value is needed at '$.a', but it is missing");
  refuses('with a malformed path', "format: '{$.a[}'", "Malformed path '$.a['");
});
