import { nodeTests } from '../../../../test/conformance/node-tests';

describe('Concat@1', () => {
  const { gives } = nodeTests('Concat@1');

  gives(
    'reads what a match lacks from the document',
    'path: $.a, concatSubPath: s, parts: [{ valuePath: $.p }, { valuePath: $.n }]',
    '{"p":"#","n":0,"a":{"n":1}}',
    '{"p":"#","n":0,"a":{"n":1,"s":"#1"}}',
  );
  gives(
    'escapes within containers as .NET does',
    'parts: [{ valuePath: a }]',
    '{"a":["<\\u00a0"]}',
    '"[\\n  \\"<\\\\u00A0\\"\\n]"',
  );
});
