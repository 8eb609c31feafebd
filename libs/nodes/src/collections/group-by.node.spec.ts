import { nodeTests } from '../../../../test/conformance/node-tests';

describe('GroupBy@1', () => {
  const { gives } = nodeTests('GroupBy@1');

  gives(
    'groups in order of first appearance',
    'keyPath: k',
    '[{"k":"b"},{"k":1.0},{"k":1},{"k":"1"},{"k":null},{"k":[]},2]',
    '[{"key":"b","items":[{"k":"b"}]},{"key":1.0,"items":[{"k":1.0},{"k":1}]},{"key":"1","items":[{"k":"1"}]}]',
  );
  gives(
    'keeps neighbouring 64-bit keys apart',
    'path: $',
    '[9007199254740992,9007199254740993]',
    '[{"key":9007199254740992,"items":[9007199254740992]},{"key":9007199254740993,"items":[9007199254740993]}]',
  );
  gives('writes nothing for an empty array', 'path: $.a, targetPath: $.b', '{"a":[]}', '{"a":[]}');
});
