import { nodeTests } from '../../../../test/conformance/node-tests';

const mark = (text) => `[{ type: SetPrimitiveValue@1, value: ${text} }]`;

describe('Switch@1', () => {
  const { gives, refuses } = nodeTests('Switch@1');

  gives(
    'runs the first of two equal cases',
    `path: $.a, cases: [{ value: [x, y], transformations: ${mark('first')} }, { value: y, transformations: ${mark('second')} }]`,
    '{"a":"y"}',
    '"first"',
  );
  gives(
    'takes a missing date for the earliest',
    `path: $.a, valueType: DateTime, cases: [{ value: 0001-01-01, transformations: ${mark('none')} }]`,
    '{}',
    '"none"',
  );
  gives('ignores its own transformations', `path: $.a, transformations: ${mark('ran')}`, '{}', '{}');
  refuses('with a mapping as a case', 'cases: [{ value: { a: 1 } }]', 'an object is not text');
});
