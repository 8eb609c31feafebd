import { nodeTests } from '../../../../test/conformance/node-tests';

describe('MapToRecordArray@1', () => {
  const { gives } = nodeTests('MapToRecordArray@1');

  gives(
    'keeps any attribute name',
    "ckRecordId: A/B, keyAttributeName: __proto__, valueAttributeName: '1'",
    '{"a":1.0}',
    '[{"CkRecordId":{"SemanticVersionedFullName":"A/B"},"Attributes":{"__proto__":"a","1":1.0}}]',
  );
});
