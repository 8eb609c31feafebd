import { nodeTests } from '../../../../test/conformance/node-tests';

describe('Base64Encode@1', () => {
  const { gives } = nodeTests('Base64Encode@1');

  gives('encodes display text', 'sourcePath: a', '{"a":true}', '"VHJ1ZQ=="');
});
