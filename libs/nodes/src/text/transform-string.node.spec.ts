import { nodeTests } from '../../../../test/conformance/node-tests';

const EXTRACT = 'sourcePath: s, operation: RegexExtract';

describe('TransformString@1', () => {
  const { fails, gives } = nodeTests('TransformString@1');

  gives('extracts the first group', `${EXTRACT}, pattern: '#(\\d+)'`, '{"s":"no #12"}', '"12"');
  gives(
    'extracts the whole match',
    `${EXTRACT}, pattern: '#(\\d+)', groupIndex: 0`,
    '{"s":"no #12"}',
    '"#12"',
  );
  gives(
    'gives null for a group that is not there',
    `${EXTRACT}, pattern: '(1)', groupIndex: 2`,
    '{"s":"1"}',
    'null',
  );
  gives(
    'extracts a number',
    `${EXTRACT}, pattern: '([\\d.,]+) €', asDecimal: true, groupSeparator: '.', decimalSeparator: ','`,
    '{"s":"sum 1.234,50 €"}',
    '1234.5',
  );
  gives(
    'gives null for what is no number',
    `${EXTRACT}, pattern: '(.+)', asDecimal: true`,
    '{"s":"n/a"}',
    'null',
  );
  fails(
    'on a comma that could be either mark',
    `${EXTRACT}, pattern: '(.+)', asDecimal: true`,
    '{"s":"1,5"}',
    'Set decimalSeparator',
  );
  fails(
    'when the search takes too long',
    `${EXTRACT}, pattern: '^(a+)+$'`,
    '{"s":"aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!"}',
    'the limit of 1 s',
  );
  gives('maps one character to one', 'sourcePath: s, operation: ToUpper', '{"s":"ßıﬁᾳé"}', '"ßıﬁᾼÉ"');
  gives('lowers without context', 'sourcePath: s, operation: ToLower', '{"s":"ΟΣ İ"}', '"οσ İ"');
  gives(
    'takes nothing from the end for a length of 0',
    'sourcePath: s, operation: SubstringFromEnd, length: 0',
    '{"s":"abc"}',
    '""',
  );
});
