import { nodeTests } from '../../../../test/conformance/node-tests';

describe('SetArrayOfPrimitiveValues@1', () => {
  const { gives } = nodeTests('SetArrayOfPrimitiveValues@1');

  gives('writes all as text', 'values: [1.0, true]', '{}', '["1.0","true"]');
  gives('writes null without values', 'targetPath: $.a', '{}', '{"a":null}');
});
