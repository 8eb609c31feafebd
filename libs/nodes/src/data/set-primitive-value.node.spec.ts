import { nodeTests } from '../../../../test/conformance/node-tests';

describe('SetPrimitiveValue@1', () => {
  const { fails, gives, notes, refuses } = nodeTests('SetPrimitiveValue@1');

  gives(
    'writes a duration in one form',
    'valueType: TimeSpan, valuePath: $.a',
    '{"a":"0.1:2:3.5"}',
    '"01:02:03.5000000"',
  );
  gives('lets valuePath win', 'value: x, valuePath: $.a', '{"a":"y"}', '"y"');
  fails('on a missing value', 'valuePath: $.a', '{}', "A value is needed at '$.a', but it is missing");
  fails(
    'on a null among integers',
    'valueType: IntArray, valuePath: $.a',
    '{"a":[1,null]}',
    'Expected an array of whole numbers',
  );
  refuses('with a decimal comma', "valueType: Double, value: '1,5'", "'1,5' is not a number");
  refuses('without a number', 'valueType: Int', 'only a String may be null');
  notes('a write mode at the root', 'value: x, targetValueWriteMode: Append', 'ignores Append at the root');
  notes('a target without $', 'value: x, targetPath: a', "needs '$.' in front");
});
