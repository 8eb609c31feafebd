import { nodeTests } from '../../../../test/conformance/node-tests';

describe('Base64Decode@1', () => {
  const { fails, gives } = nodeTests('Base64Decode@1');

  gives('ignores blanks and replaces bad UTF-8', 'sourcePath: a', '{"a":"Yf\\n8 ="}', '"a�"');
  fails('without padding', 'sourcePath: a', '{"a":"YQ"}', 'at \'a\', but found the text "YQ"');
  fails('on padding in the middle', 'sourcePath: a', '{"a":"YQ==YQ=="}', 'Expected Base64');
});
