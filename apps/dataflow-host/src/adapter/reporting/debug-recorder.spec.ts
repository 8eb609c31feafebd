import { secrets } from '@dataflow-host/dataflow';
import { Logger } from '@nestjs/common';
import { newRun, runPipeline } from '../../../../../test/engine/run-pipeline';
import { DebugRecorder } from './debug-recorder';

Logger.overrideLogger(false);

async function debug(transformations: object[], input: unknown = {}, run = newRun()) {
  const recorder = (run.debugger = new DebugRecorder());
  const failure = await runPipeline(JSON.stringify({ transformations }), JSON.stringify(input), { run }).then(
    () => undefined,
    (error) => error,
  );
  const points = recorder.points(failure);
  const byId = Object.fromEntries(
    points.map((point) => [point.nodeId.replace('0:PipelineExecution', ''), point]),
  );
  return { failure, points, byId };
}

const log = { type: 'Logger@1', message: 'here' };
const each = (iterationPath: string, ...transformations: object[]) => ({
  type: 'ForEach@1',
  iterationPath,
  targetPath: '$.out',
  transformations,
});

describe('the debug points of a run', () => {
  it('count positions within the chosen case, and add a level only for rounds', async () => {
    const cases = ['a', 'b'].map((value) => ({ value, transformations: [log, log] }));
    const { byId } = await debug(
      [
        { type: 'Switch@1', path: '$.kind', valueType: 'String', cases },
        { type: 'For@1', count: 1, transformations: [log] },
      ],
      { kind: 'b' },
    );
    expect(Object.keys(byId).sort()).toEqual([
      '',
      '/0:Switch@1',
      '/0:Switch@1/0:Logger@1',
      '/0:Switch@1/1:Logger@1',
      '/1:For@1',
      '/1:For@1/[0]',
      '/1:For@1/[0]/0:Logger@1',
    ]);
  });

  it('keep apart the rounds of nested loops that wait and overtake each other', async () => {
    const call = {
      type: 'ToPipelineDataEvent@1',
      targetPipelineRtId: 'a'.repeat(24),
      awaitResult: true,
      path: '$.key',
    };
    let waitMs = 20;
    const run = newRun({
      outside: { call: () => new Promise((resolve) => setTimeout(resolve, (waitMs -= 2))) },
    });
    const inner = { ...each('$.key.items', call, log), maxDegreeOfParallelism: 2 };
    const groups = [0, 1].map((outer) => ({
      items: [0, 1, 2].map((index) => ({ at: `${outer}.${index}` })),
    }));
    const { byId, failure } = await debug(
      [{ ...each('$.groups', call, inner), maxDegreeOfParallelism: 2 }],
      { groups },
      run,
    );
    expect(failure).toBeUndefined();
    for (const { at } of groups.flatMap(({ items }) => items)) {
      const point = byId[`/0:ForEach@1/[${at[0]}]/1:ForEach@1/[${at[2]}]/1:Logger@1`]!;
      expect([JSON.parse(point.input!).key.at, point.messages!.length]).toEqual([at, 1]);
    }
  });

  it('are bounded in number, each with its parent, and always include the top level', async () => {
    const { points, byId } = await debug([{ type: 'For@1', count: 5000, transformations: [log] }, log]);
    expect(points).toHaveLength(1001);
    expect(Object.keys(byId).filter((id) => id && !byId[id.slice(0, id.lastIndexOf('/'))])).toEqual([]);
    expect(byId['/1:Logger@1']!.output).toBeDefined();
    expect(byId['']!.messages![0]!.message).toContain('9002 further steps are not shown');
  });

  it('hold JSON in place of documents that are too large, alone or together', async () => {
    const large = await debug([log], { text: 'x'.repeat(2 ** 20) });
    expect(JSON.parse(large.byId['']!.input!)).toMatch(/^Not shown: the document has \d+ characters/);
    const many = await debug([each('$.items', log), log], {
      items: Array(100).fill(1),
      text: 'x'.repeat(500_000),
    });
    expect(JSON.stringify(many.points).length).toBeLessThan(18 * 2 ** 20);
    expect(JSON.parse(many.byId['/1:Logger@1']!.output!).items).toHaveLength(100);
    expect(JSON.parse(many.byId['/0:ForEach@1/[99]']!.input!)).toMatch(/^Not shown/);
  });

  it('stay JSON when a secret is a number or a name', async () => {
    secrets.add('47110815');
    const { byId } = await debug([log], { pins: [1, 47110815], 47110815: true });
    expect(JSON.parse(byId['']!.input!)).toEqual({ pins: [1, '***'], '***': true });
    expect(byId['']!.redactedPaths).toEqual(['$.input.pins[1]', '$.output.pins[1]']);
  });
});
