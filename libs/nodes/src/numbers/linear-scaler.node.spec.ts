import { nodeTests } from '../../../../test/conformance/node-tests';

describe('LinearScaler@1', () => {
  const { fails, gives, notes } = nodeTests('LinearScaler@1');

  gives(
    'does not clamp',
    'scaleInputMin: 4, scaleInputMax: 20, scaleOutputMin: 0, scaleOutputMax: 16',
    '2',
    '-2.0',
  );
  gives('scales null to null', 'path: $.a, scaleInputMin: 4, scaleInputMax: 20', '{"a":null}', 'null');
  notes('that null is 0 there', 'path: $.a', 'scales a missing or null value as 0');
  fails(
    'on text that is no number',
    'path: $.a',
    '{"a":"1,000"}',
    "Expected a number such as 1234.5 at '$.a'",
  );
});
