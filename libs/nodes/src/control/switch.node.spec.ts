import { nodeTests } from '../../../../test/conformance/node-tests';

const mark = (text) => `[{ type: SetPrimitiveValue@1, value: ${text} }]`;

describe('Switch@1', () => {
  const { gives, notes, refuses } = nodeTests('Switch@1');

  gives(
    'runs the first of two equal cases',
    `path: $.a, cases: [{ value: [x, y], transformations: ${mark('first')} }, { value: y, transformations: ${mark('second')} }]`,
    '{"a":"y"}',
    '"first"',
  );
  for (const [type, zero] of [
    ['Int', 0],
    ['Double', 0],
    ['Boolean', false],
    ['DateTime', '0001-01-01'],
  ]) {
    const options = `path: $.a, valueType: ${type}, cases: [{ value: ${zero} }], default: ${mark('default')}`;
    gives(`does not take null for ${type} ${zero}`, options, '{"a":null}', '"default"');
    notes(`that null is ${type} ${zero} there`, options, 'matches this too');
  }
  gives(
    'runs a case that asks for null',
    `path: $.a, cases: [{ value: null, transformations: ${mark('none')} }]`,
    '{}',
    '"none"',
  );
  gives('ignores its own transformations', `path: $.a, transformations: ${mark('ran')}`, '{}', '{}');
  refuses('with a mapping as a case', 'cases: [{ value: { a: 1 } }]', 'an object is not text');
});
