import { parseJson, toPlain } from '@dataflow-host/pipeline';
import { nodeTests } from '../../../../test/conformance/node-tests';
import { loadPipeline, newRun } from '../../../../test/engine/run-pipeline';

describe('StatisticalAnomalyDetection@1', () => {
  const { fails, gives, refuses, yaml } = nodeTests('StatisticalAnomalyDetection@1');

  /** Gives for each run the values that are anomalies. */
  async function detector(settings, options = '') {
    const pipeline = await loadPipeline(yaml(`path: '$[*]', detectors: [{ ${settings} }], ${options}`));
    return async (values, run = newRun()) =>
      (toPlain(await pipeline.execute(parseJson(JSON.stringify(values)), run)) as any[]).map(
        ({ value }) => value,
      );
  }

  it('keeps a history for each group from run to run, but not from a dry run or a failed one', async () => {
    const judge = await detector(
      'path: v, groupByPath: id, method: MovingAverage, windowSize: 1, threshold: 50',
    );
    expect(
      await judge([
        { id: 1, v: 10 },
        { id: 2, v: 100 },
      ]),
    ).toEqual([]);
    expect(await judge([{ id: 1, v: 100 }], newRun({ isDryRun: true }))).toEqual([100]);
    await expect(judge([{ id: 1, v: 100 }, { id: 1 }])).rejects.toThrow('Expected a number');
    expect(
      await judge([
        { id: 1, v: 101 },
        { id: 2, v: 102 },
      ]),
    ).toEqual([101]);
  });

  it('forgets what is beyond maxSamples, and all if told to', async () => {
    expect(await (await detector('minSamples: 2, maxSamples: 3'))([1000, 1, 2, 1, 20])).toEqual([20]);
    const judge = await detector('minSamples: 2', 'resetStatistics: true');
    expect([await judge([1, 2, 1]), await judge([20])]).toEqual([[], []]);
  });

  gives(
    'finds nothing in a steady fraction',
    "path: '$[*]', detectors: [{ minSamples: 2, threshold: 0.5 }]",
    '[0.1,0.1,0.1,0.1,0.1]',
    '[]',
  );
  gives('finds nothing in no readings', "path: '$[*]', detectors: [{}]", '[]', '[]');
  fails('on null, which is not 0', "path: '$[*]', detectors: [{}]", '[null]', 'but found null');
  refuses(
    'with a history past the limit',
    'detectors: [{ maxSamples: 100001 }]',
    'not be greater than 100000',
  );
});
