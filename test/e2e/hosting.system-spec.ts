import { newVhost, runCli, tempFolder } from '../support';
import {
  call,
  idOf,
  onEvent,
  onPoll,
  said,
  say,
  send,
  set,
  toInt,
  when,
  writeDataflow,
} from './dataflow-files';

const each = (...transformations) => ({
  type: 'ForEach@1',
  iterationPath: '$.items',
  targetPath: '$.out',
  transformations,
});
const counters = (table) =>
  Object.fromEntries(
    table
      .trim()
      .split('\n')
      .slice(1)
      .map((line) => line.split(/\s+/))
      .map(([name, ...counts]) => [name, counts.join(' ')]),
  );

describe.each(['in-process', 'RabbitMQ'])('a DataFlow on the %s hub', (hub) => {
  let env;
  beforeEach(async () => {
    env = {
      DATAFLOW_STATE_DIR: tempFolder(),
      DATAFLOW_BROKER_URL: hub === 'RabbitMQ' ? await newVhost() : '',
    };
  });
  const cli = (...args) => runCli(args, { env });
  const once = (pipelines, ...flags) => cli('run', writeDataflow(pipelines), '--once', ...flags);

  it('runs the orders example', async () => {
    const { code, stdout, stderr } = await cli('run', 'examples/orders', '--once');
    expect(counters(stdout)).toEqual({
      Intake: '1 1 0 0',
      Checkout: '3 2 1 0',
      Pricing: '3 2 1 0',
      Shipping: '2 2 0 0',
      Problems: '3 3 0 0',
    });
    expect(stderr).toContain('Shipping order 3: 5 items for 47.5');
    expect(stderr).toContain('Order 2 needs a look');
    expect(code).toBe(0);
  });

  it('broadcasts once to each other pipeline that takes events', async () => {
    const { stderr } = await once({
      A: [onPoll({ n: 1 }), onEvent, say('A'), send()],
      B: [onEvent, say('B {$.n}')],
      C: [onEvent, say('C {$.n}')],
      D: { nodes: [onEvent, say('D')], events: 'none' },
    });
    expect(said(stderr).sort()).toEqual(['A', 'B 1', 'C 1']);
  });

  it("fails the sender with the target's message and skips its later nodes", async () => {
    const { stderr, code } = await once({
      A: [onPoll({ n: 'many' }), call('B'), say('later')],
      B: [onEvent, toInt('$.n')],
    });
    expect(stderr).toMatch(/ToPipelineDataEvent@1': Target pipeline failed: .*ConvertDataType@1.*many/);
    expect(said(stderr)).toEqual([]);
    expect(code).toBe(1);
  });

  it('lets calls come back to their caller at concurrency 1', async () => {
    const items = Array.from({ length: 150 }, () => ({ step: 'out' }));
    const { stdout, code } = await once({
      S: [
        onPoll({ items }),
        { ...each(call('A', { path: '$.key', timeoutSeconds: 20 })), maxDegreeOfParallelism: -1 },
      ],
      A: { concurrency: 1, nodes: [onEvent, when('$.step', 'out', set('$.step', 'back'), call('B'))] },
      B: { concurrency: 1, nodes: [onEvent, call('A')] },
    });
    expect(counters(stdout)).toEqual({ S: '1 1 0 0', A: '300 300 0 0', B: '150 150 0 0' });
    expect(code).toBe(0);
  });

  it('lets a called pipeline send an event to its waiting caller at concurrency 1', async () => {
    const { stdout } = await once({
      S: [onPoll({ step: 'out' }), send('A')],
      A: {
        concurrency: 1,
        nodes: [onEvent, when('$.step', 'out', set('$.step', 'back'), call('B', { timeoutSeconds: 5 }))],
      },
      B: { concurrency: 1, nodes: [onEvent, send('A')] },
    });
    expect(counters(stdout)).toEqual({ S: '1 1 0 0', A: '2 2 0 0', B: '1 1 0 0' });
  });

  it('lets thousands of events come back to a sender that waits for their confirms', async () => {
    const items = Array.from({ length: 2500 }, () => ({ step: 'back' }));
    const { stdout } = await once({
      S: [onPoll({ step: 'out', items }), send('A')],
      A: { concurrency: 1, nodes: [onEvent, when('$.step', 'out', each(send('B', { path: '$.key' })))] },
      B: [onEvent, send('A')],
    });
    expect(counters(stdout)).toEqual({ S: '1 1 0 0', A: '2501 2501 0 0', B: '2500 2500 0 0' });
  });

  it('keeps events in order at concurrency 1, even while they wait for replies', async () => {
    const items = Array.from({ length: 200 }, (_, n) => ({ n }));
    const { stderr } = await once({
      S: [onPoll({ items }), each(send('A', { path: '$.key' }))],
      A: { concurrency: 1, nodes: [onEvent, say('in {$.n}'), call('B'), say('out {$.n}')] },
      B: [onEvent],
    });
    expect(said(stderr)).toEqual(items.flatMap(({ n }) => [`in ${n}`, `out ${n}`]));
  });

  it('ends a cycle at the hop limit and keeps its last message', async () => {
    const file = writeDataflow({
      S: [onPoll(), send('A')],
      A: [onEvent, send('B')],
      B: [onEvent, send('A')],
    });
    const { stdout, code } = await cli('run', file, '--once');
    expect(counters(stdout)).toEqual({ S: '1 1 0 0', A: '32 32 0 0', B: '32 31 1 0' });
    expect(code).toBe(1);
    expect((await cli('errors', 'list', file)).stdout).toMatch(/^B .* limit of 64 hops/m);
  });

  it('names the hop limit briefly at the end of a cycle of calls', async () => {
    const file = writeDataflow({ S: [onPoll(), call('A')], A: [onEvent, call('A')] });
    await cli('run', file, '--once');
    const { reason } = JSON.parse((await cli('errors', 'list', file, '--json')).stdout);
    expect(reason.slice(0, 600)).toMatch(/Target pipeline failed: … .* limit of 64 hops/);
  });

  it('gives a failed run to the error pipeline, and sets aside what that one fails on', async () => {
    const file = writeDataflow({
      S: [onPoll({ n: 'x' }), send('A')],
      A: { errorPipeline: 'E', nodes: [onEvent, { ...toInt('$.n'), description: 'Read n' }] },
      E: {
        errorPipeline: 'E',
        nodes: [
          onEvent,
          say(
            '{$.records[0].record.n} {$.records[0].error.pipeline} {$.records[0].error.node} {$.records[0].error.description}',
          ),
          toInt('$.records'),
        ],
      },
    });
    expect(said((await cli('run', file, '--once')).stderr)).toEqual(['x A ConvertDataType@1 Read n']);
    const { stdout } = await cli('errors', 'list', file, '--json');
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line).pipeline),
    ).toEqual(['E']);
  });

  it('treats an event past the size limit as a failure of the data', async () => {
    const { stderr, code } = await once(
      {
        S: [
          onPoll({ text: 'x'.repeat(1500) }),
          { type: 'FormatString@1', format: '{$.text}'.repeat(9), targetPath: '$.more' },
          send('A'),
        ],
        A: [onEvent],
      },
      '--max-message-bytes',
      '8000',
    );
    expect(stderr).toMatch(/A run failed and its input is set aside.*8,?000/);
    expect(code).toBe(1);
  });

  it('lists, replays and purges what was set aside', async () => {
    const source = [
      onPoll({ items: [{ n: 'red' }, { n: 'green' }, { n: 'blue' }] }),
      each(send('A', { path: '$.key' })),
    ];
    const file = writeDataflow({ S: source, A: [onEvent, toInt('$.n')] });
    await cli('run', file, '--once');

    expect((await cli('errors', 'purge', file, '--dry-run')).stdout).toContain('3 messages would be purged');
    expect((await cli('errors', 'purge', file, 'A', '--filter', 'GREEN')).stdout).toBe('1 message purged\n');
    expect((await cli('errors', 'replay', file)).stdout).toBe('2 messages replayed\n');
    writeDataflow({ A: [onEvent, say('{$.n}')] }, file);
    expect(said((await cli('run', file, '--once')).stderr).sort()).toEqual(['blue', 'red']);
    expect((await cli('errors', 'list', file)).stdout).toBe('No message is set aside\n');
  });

  it('replays a failed run that no message started', async () => {
    const file = writeDataflow({ S: [onPoll({ n: 'old' }), toInt('$.n')] });
    await cli('run', file, '--once');
    await cli('errors', 'replay', file);
    writeDataflow({ S: [onPoll({ n: 'new' }), say('{$.n}')] }, file);
    expect(said((await cli('run', file, '--once')).stderr).sort()).toEqual(['new', 'old']);
  });

  it(
    hub === 'RabbitMQ'
      ? 'names the target and the limit when nobody answers'
      : 'refuses to start if a target runs elsewhere',
    async () => {
      const { stderr, code } = await once({ A: [onPoll(), call('B', { timeoutSeconds: 1 })], B: {} });
      if (hub === 'RabbitMQ')
        expect([code, stderr]).toEqual([
          1,
          expect.stringMatching(`pipeline B \\(${idOf('B')}\\). No reply within 1 s: nobody`),
        ]);
      else
        expect([code, stderr]).toEqual([
          2,
          expect.stringMatching(/dataflow.yaml:\d+:\d+: error: A sends to B, which runs elsewhere/),
        ]);
    },
  );
});
