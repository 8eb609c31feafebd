import { nodeTests } from '../../../../test/conformance/node-tests';

describe('ComputeFileHash@1', () => {
  const { fails, gives } = nodeTests('ComputeFileHash@1');

  gives('writes nothing for empty content', 'path: $.a, targetPath: $.h', '{"a":""}', '{"a":""}');
  fails('on content that is no text', 'path: $.a', '{"a":1}', "Expected text at '$.a'");
});
