import { nodeTests } from '../../../../test/conformance/node-tests';

describe('Flatten@1', () => {
  const { gives, notes } = nodeTests('Flatten@1');

  gives(
    'keeps number text through a rich filter',
    "path: '$[?(@.n > 1 && @.n < 3)].n'",
    '[{"n":1},{"n":2.50},{"n":3}]',
    '[2.50]',
  );
  notes('a path beyond the dialect', "path: '$[1:]'", 'refuses a slice');
});
