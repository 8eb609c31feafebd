import { nodeTests } from '../../../../test/conformance/node-tests';

describe('DataMapping@1', () => {
  const { gives, notes, refuses } = nodeTests('DataMapping@1');

  gives(
    'matches dates whatever their zone',
    "path: $.a, sourceValueType: DateTime, targetValueType: Int, mappings: [{ sourceValue: '2026-01-01 01:00+01:00', targetValue: 1 }]",
    '{"a":"2026-01-01T00:00:00Z"}',
    '1',
  );
  gives(
    'writes nothing for missing text',
    'path: $.a, sourceValueType: String, targetValueType: Int, mappings: [{ targetValue: 1 }]',
    '{}',
    '{}',
  );
  const FLAG =
    'path: $.a, sourceValueType: Boolean, targetValueType: Int, mappings: [{ sourceValue: false, targetValue: 1 }]';
  gives('does not take a missing value for false', FLAG, '{}', '{}');
  notes('an entry that a missing value matches there', FLAG, 'matches this too');
  refuses(
    'with a literal of another type',
    'sourceValueType: Int, targetValueType: Int, mappings: [{ sourceValue: 1, targetValue: one }]',
    "Option 'targetValue': 'one' is not",
  );
});
