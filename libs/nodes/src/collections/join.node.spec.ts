import { nodeTests } from '../../../../test/conformance/node-tests';
import { runPipeline } from '../../../../test/engine/run-pipeline';

const JOIN = "path: '$.a[*]', keyPath: k, joinPath: '$.b[*]', joinKeyPath: id, itemPath: hit";

describe('Join@1', () => {
  const { fails, gives } = nodeTests('Join@1');

  gives(
    'gives a match without a key nothing if allowed',
    `${JOIN}, allowMissingKey: true, noMatchHandling: Fail`,
    '{"a":[{}],"b":[{"id":1}]}',
    '{"a":[{"hit":[]}],"b":[{"id":1}]}',
  );
  fails(
    'on a match without a key, and names it',
    JOIN,
    '{"a":[{"k":1},{"k":""}],"b":[{"id":1}]}',
    "'k', but it is empty (in $.a[1])",
  );
  fails(
    'on a key without a record if told to',
    `${JOIN}, noMatchHandling: Fail`,
    '{"a":[{"k":2}],"b":[{"id":1}]}',
    "No record at '$.b[*]' has the number 2",
  );
  fails(
    'without records if told to',
    `${JOIN}, noMatchHandling: Fail`,
    '{"a":[{"k":2}]}',
    "no records at '$.b[*]'",
  );

  it.each([
    ['$.full.shared[*]', ['s', 's']],
    ['$.key.own[*]', ['a', 'b']],
  ])('looks in %s in each round of a loop', async (joinPath, names) => {
    const join = `{ type: Join@1, path: $.key, keyPath: id, joinPath: '${joinPath}', joinKeyPath: id, itemPath: hit }`;
    const records = (name) => [{ id: 1, name }];
    const input = {
      shared: records('s'),
      xs: [
        { id: 1, own: records('a') },
        { id: 1, own: records('b') },
      ],
    };
    const output = await runPipeline(
      `transformations: [{ type: ForEach@1, iterationPath: $.xs, transformations: [${join}] }]`,
      JSON.stringify(input),
    );
    expect(JSON.parse(output).map(({ hit }) => hit)).toEqual(names.map(records));
  });
});
