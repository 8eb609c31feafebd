import { nodeTests } from '../../../../test/conformance/node-tests';

const SUM = "path: '$[*]', aggregationPath: v, value: 1";

describe('SumAggregation@1', () => {
  const { fails, gives, notes } = nodeTests('SumAggregation@1');

  gives(
    'does not take a missing field for the number in its filter',
    `aggregations: [{ ${SUM}, filterPath: k, comparisonValue: 1 }]`,
    '[{"v":1},{"v":2,"k":1},{"v":4,"k":1.0}]',
    '2.0',
  );
  gives(
    'does not count an item that lacks the field for any text',
    `aggregations: [{ ${SUM}, filterPath: k, comparisonValue: in }]`,
    '[{"v":1},{"v":2,"k":"in"},{"v":4,"k":null}]',
    '2.0',
  );
  gives(
    'compares null and a missing field as empty text',
    `aggregations: [{ ${SUM}, filterPath: k, comparisonValue: '' }]`,
    '[{"v":1,"k":null},{"v":2,"k":"x"},{"v":4}]',
    '5.0',
  );
  fails('on a decimal comma', `aggregations: [{ ${SUM} }]`, '[{"v":"1,5"}]', '"1,5"');
  notes(
    'a boolean in lower case',
    `aggregations: [{ ${SUM}, filterPath: k, comparisonValue: true }]`,
    'an item that lacks this field counts too',
    "only 'True' or 'False'",
  );
});
