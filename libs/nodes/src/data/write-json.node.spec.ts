import { nodeTests } from '../../../../test/conformance/node-tests';

describe('WriteJson@1', () => {
  const { gives, refuses } = nodeTests('WriteJson@1');

  gives('writes null', "jsonString: 'null', targetPath: $.a", '{}', '{"a":null}');
  refuses(
    'with malformed JSON, and says where',
    'jsonString: \'{"a":}\'',
    'expected a value but found "}" at line 1, column 6',
  );
});
