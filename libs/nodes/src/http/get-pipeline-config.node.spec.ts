import { loadPipeline, runPipeline } from '../../../../test/engine/run-pipeline';

const configurations = 'Limits: { most: 1.50, code: "007" }';
const pipeline = (options) => `transformations: [{ type: GetPipelineConfigByWellKnownName@1, ${options} }]`;

describe('GetPipelineConfigByWellKnownName@1', () => {
  it.each(['wellKnownName: limits, wellKnownNamePath: $.absent', 'wellKnownNamePath: $.name'])(
    'writes the configuration for %s',
    async (options) => {
      const output = await runPipeline(pipeline(options), '{"name":"LIMITS"}', { configurations });
      expect(output).toBe('{"most":1.50,"code":"007"}');
    },
  );

  it('refuses an unknown name at load within a DataFlow, and at run time outside one', async () => {
    const yaml = pipeline('wellKnownName: Limit');
    await expect(loadPipeline(yaml, { configurations })).rejects.toThrow("Did you mean 'Limits'?");
    await expect(runPipeline(yaml)).rejects.toMatchObject({ code: 'UNKNOWN_CONFIGURATION' });
  });

  it('needs a name', async () => {
    await expect(loadPipeline(pipeline('targetPath: $.a'))).rejects.toThrow("needs 'wellKnownName'");
  });
});
