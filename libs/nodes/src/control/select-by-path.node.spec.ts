import { nodeTests } from '../../../../test/conformance/node-tests';

describe('SelectByPath@1', () => {
  const { gives } = nodeTests('SelectByPath@1');

  gives(
    'swaps two values',
    'selectPath: [{ path: $.a, targetPath: $.b }, { path: $.b, targetPath: $.a }]',
    '{"a":1,"b":2}',
    '{"a":2,"b":1}',
  );
  gives(
    'skips an entry without a value',
    'selectPath: [{ path: $.a, targetPath: $.b }]',
    '{"a":null}',
    '{"a":null}',
  );
});
