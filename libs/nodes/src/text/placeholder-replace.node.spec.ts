import { nodeTests } from '../../../../test/conformance/node-tests';

describe('PlaceholderReplace@1', () => {
  const { gives } = nodeTests('PlaceholderReplace@1');

  gives(
    'inserts text as it is, and nothing for a missing value',
    'path: $.t, replaceRules: [{ placeholder: ä.b, path: $.v }, { placeholder: c, path: $.c }]',
    '{"t":"${Ä.B}${c}${äxb}","v":"$&"}',
    '"$&${äxb}"',
  );
});
