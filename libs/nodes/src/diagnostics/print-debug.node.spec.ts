import { linesLoggedBy, nodeTests } from '../../../../test/conformance/node-tests';

describe('PrintDebug@1', () => {
  const { yaml } = nodeTests('PrintDebug@1');

  it('logs the document', async () => {
    expect(await linesLoggedBy(yaml('severity: Warning'), '{ "a": 1.0 }')).toEqual([
      ['warn', 'PrintDebug@1: {"a":1.0}'],
    ]);
  });
});
