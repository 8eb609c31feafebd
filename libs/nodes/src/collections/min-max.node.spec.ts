import { nodeTests } from '../../../../test/conformance/node-tests';

describe('MinMax@1', () => {
  const { fails, gives } = nodeTests('MinMax@1');

  gives(
    'tells dates apart by one tick',
    'mode: Max',
    '["2026-01-01","2026-01-01T00:00:00.0000001Z"]',
    '"2026-01-01T00:00:00.0000001Z"',
  );
  gives('compares the cells of a CSV file as numbers', 'mode: Max', '["NaN","9","","10.5","n/a"]', '"10.5"');
  fails('on numbers among dates', 'mode: Min', '["2026-01-01",1]', 'mix numbers and dates');
});
