import { nodeTests } from '../../../../test/conformance/node-tests';

describe('Map@1', () => {
  const { gives, refuses } = nodeTests('Map@1');

  gives('gives no rows for empty arrays', 'selectPaths: [a, b]', '{"a":[],"b":[]}', '[]');
  refuses('with an index in a path', "selectPaths: ['a[0]']", 'takes names only');
});
