import { parseJson, stringifyJson } from '@dataflow-host/pipeline';
import { checkPipeline, newRun, runPipeline } from '../../../../test/engine/run-pipeline';

const TARGET = 'aa0000000000000000000003';
const pipeline = (options) => `transformations: [{ type: ToPipelineDataEvent@1, ${options} }]`;

async function sent(options, input, settings = {}) {
  const events = [];
  const sendEvent = async (target, payload) => void events.push([target, stringifyJson(payload)]);
  await runPipeline(pipeline(options), input, { run: newRun({ ...settings, outside: { sendEvent } }) });
  return events;
}

describe('ToPipelineDataEvent@1', () => {
  it.each([
    ['description: all of it', '{"a":6.0}'],
    ['path: $.a, targetPath: $.input', '{"input":6.0}'],
    ['path: $.a, targetPath: $.input, targetValueKind: Array', '{"input":[6.0]}'],
    ['path: $.a, targetPath: $.x.y, targetValueWriteMode: Append', '{"x":{"y":[6.0]}}'],
    ['targetValueKind: Array', '{"a":6.0}'],
    ['path: $.absent, targetPath: $.input', '{}'],
  ])('with %s broadcasts %s', async (options, payload) => {
    expect(await sent(options, '{"a":6.0}')).toEqual([[undefined, payload]]);
  });

  it('sends to its target, whatever the letter case of the id', async () => {
    expect(await sent(`targetPipelineRtId: ${TARGET.toUpperCase()}`, '{}')).toEqual([[TARGET, '{}']]);
  });

  it('warns of a place for a result that is not awaited', async () => {
    const { problems } = await checkPipeline(
      pipeline(`targetPipelineRtId: ${TARGET}, resultTargetPath: $.r`),
    );
    expect(problems.all.filter(({ severity }) => severity === 'warning')).toMatchObject([
      { message: expect.stringContaining('awaitResult') },
    ]);
  });

  it('sends nothing in a dry run', async () => {
    expect(await sent(`targetPipelineRtId: ${TARGET}`, '{}', { isDryRun: true })).toEqual([]);
  });

  it('waits 30 s for a result and stores it at $.pipelineResult', async () => {
    const call = jest.fn(async () => parseJson('{"n":1.0}'));
    const yaml = pipeline(`targetPipelineRtId: ${TARGET}, awaitResult: true`);
    expect(await runPipeline(yaml, '{}', { run: newRun({ outside: { call } }) })).toBe(
      '{"pipelineResult":{"n":1.0}}',
    );
    expect(call).toHaveBeenCalledWith(TARGET, expect.anything(), 30_000);
  });

  it('refuses awaitResult without a target at load', async () => {
    await expect(runPipeline(pipeline('awaitResult: true'))).rejects.toThrow(
      /pipeline.yaml:1:19.*needs a targetPipelineRtId/,
    );
  });

  it('fails the run when an event is not confirmed', async () => {
    const run = newRun({ outside: { sendEvent: () => Promise.reject(new Error('too large')) } });
    await expect(runPipeline(pipeline('path: $'), '{}', { run })).rejects.toThrow('too large');
  });
});
