import { setImmediate as nextTurn } from 'node:timers/promises';
import { nodeTests } from '../../../../test/conformance/node-tests';
import { HandBackError } from '@dataflow-host/common';
import { newRun, runPipeline } from '../../../../test/engine/run-pipeline';

const LOOP = 'iterationPath: $.xs, targetPath: $.out';
const TO_INT =
  'transformations: [{ type: ConvertDataType@1, path: $.key, targetPath: $.key, valueType: Int }]';
const CALL =
  'transformations: [{ type: ToPipelineDataEvent@1, targetPipelineRtId: aa0000000000000000000001, awaitResult: true, path: $.key, resultTargetPath: $.key }]';

describe('ForEach@1', () => {
  const { fails, gives, refuses, yaml } = nodeTests('ForEach@1');

  fails(
    'on the first bad round, and names it',
    `${LOOP}, ${TO_INT}`,
    '{"xs":[1,"x"]}',
    "'PipelineExecution/ForEach@1/[1]/ConvertDataType@1'",
  );
  fails('without an array', LOOP, '{}', "Expected an array at '$.xs', but found nothing");
  gives(
    'keeps the alias out of a round that changes only its item',
    `${LOOP}, mergePath: $, transformations: [{ type: Math@1, path: $..key, itemPath: n, value: 2 }]`,
    '{"xs":[{"n":1}]}',
    '{"xs":[{"n":1}],"out":[{"key":{"n":1,"Result":2}}]}',
  );
  refuses('with errorsPath alone', `${LOOP}, errorsPath: $.errors`, "needs 'continueOnError: true'");
  refuses(
    'with errorsPath within the target',
    `${LOOP}, continueOnError: true, errorsPath: $.out.errors`,
    'must lie apart',
  );
  refuses('with a blank errorsPath', `${LOOP}, continueOnError: true, errorsPath: ''`, 'must lie apart');
  gives(
    'writes an empty list of errors',
    `${LOOP}, continueOnError: true, errorsPath: $.e`,
    '{"xs":[1]}',
    '{"xs":[1],"out":[1],"e":[]}',
  );

  it('writes failed rounds to errorsPath', async () => {
    const output = await runPipeline(
      yaml(`${LOOP}, continueOnError: true, errorsPath: $.e, ${TO_INT}`),
      '{"xs":["1","x","3"]}',
    );
    expect(JSON.parse(output)).toMatchObject({
      out: [1, 3],
      e: [
        {
          index: 1,
          errorType: 'DataPipelineException',
          message: expect.stringMatching(/ForEach@1\/\[1\].*"x"/),
        },
      ],
    });
  });

  it('with continueOnError alone runs the following nodes and then fails', async () => {
    const run = newRun();
    const pipeline = `transformations: [{ type: ForEach@1, ${LOOP}, continueOnError: true, ${TO_INT} }, { type: SetPipelineExecutionResult@1, path: $.out }]`;
    await expect(runPipeline(pipeline, '{"xs":[1,"a","b","c","d","e","f","g"]}', { run })).rejects.toThrow(
      '7 of 8 iterations failed. Failed indices: [1], [2], [3], [4], [5]; +2 more',
    );
    expect(run.executionResult).toBe('[1]');
  });

  it('does not take an interruption for a failed round', async () => {
    const run = newRun({ outside: { call: () => Promise.reject(new HandBackError('stopping')) } });
    await expect(
      runPipeline(yaml(`${LOOP}, continueOnError: true, errorsPath: $.e, ${CALL}`), '{"xs":[1]}', { run }),
    ).rejects.toBeInstanceOf(HandBackError);
  });

  it('does not take the end of its time for a failed round', async () => {
    await expect(
      runPipeline(yaml(`${LOOP}, continueOnError: true, errorsPath: $.e, ${TO_INT}`), '{"xs":["x"]}', {
        run: newRun({ timeoutMs: 0 }),
      }),
    ).rejects.toMatchObject({ code: 'RUN_TIMEOUT' });
  });

  it('keeps source order when later rounds end first', async () => {
    const call = async (_, payload) => {
      for (let turn = payload.value; turn > 0; turn--) await nextTurn();
      return payload;
    };
    const output = await runPipeline(yaml(`${LOOP}, maxDegreeOfParallelism: -1, ${CALL}`), '{"xs":[3,2,1]}', {
      run: newRun({ outside: { call } }),
    });
    expect(JSON.parse(output).out).toEqual([3, 2, 1]);
  });
});
