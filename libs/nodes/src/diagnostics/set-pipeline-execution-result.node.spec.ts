import { nodeTests } from '../../../../test/conformance/node-tests';
import { newRun, runPipeline } from '../../../../test/engine/run-pipeline';

describe('SetPipelineExecutionResult@1', () => {
  const { yaml } = nodeTests('SetPipelineExecutionResult@1');

  it('escapes as .NET does before it cuts', async () => {
    const run = newRun();
    await runPipeline(yaml('path: $.a, maxLength: 8'), '{"a":"é😀"}', { run });
    expect(run.executionResult).toBe('"é\\uD83D');
  });
});
