import { nodeTests } from '../../../../test/conformance/node-tests';

describe('Distinct@1', () => {
  const { gives } = nodeTests('Distinct@1');

  gives(
    'never mixes kinds',
    'path: $',
    '[true,"true",1,"1",1.5,"1.5",1.50,true]',
    '[true,"true",1,"1",1.5,"1.5"]',
  );
  gives(
    'compares containers whatever their escapes',
    'distinctValuePath: k',
    '[{"k":["a"]},{"k":["\\u0061"]}]',
    '[{"k":["a"]}]',
  );
});
