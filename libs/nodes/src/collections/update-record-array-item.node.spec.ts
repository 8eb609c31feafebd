import { nodeTests } from '../../../../test/conformance/node-tests';
import { runPipeline } from '../../../../test/engine/run-pipeline';

describe('UpdateRecordArrayItem@1', () => {
  const { gives, yaml } = nodeTests('UpdateRecordArrayItem@1');

  gives(
    'matches in lower case and copies any JSON',
    'path: $.l, matchAttributeName: Name, matchValue: x, matchValuePath: $.w, attributeUpdates: [{ attributeName: V, value: x, valuePath: $.v }]',
    '{"w":"b","v":[2.0],"l":[1,{"attributes":{"name":"B"}}]}',
    '[1,{"attributes":{"name":"B","V":[2.0]}}]',
  );

  it('sets the current time', async () => {
    const before = Date.now();
    const output = await runPipeline(
      yaml(
        "matchAttributeName: N, matchValue: a, attributeUpdates: [{ attributeName: At, value: '=now()' }]",
      ),
      '[{"Attributes":{"N":"a"}}]',
    );
    expect(Date.parse(JSON.parse(output)[0].Attributes.At)).toBeGreaterThanOrEqual(before);
  });
});
