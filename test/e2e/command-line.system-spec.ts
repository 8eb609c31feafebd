import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { eventually, newVhost, runCli, sharedBroker, startHost, tempFolder } from '../support';
import { onEvent, onPoll, said, say, send, set, toInt, writeDataflow } from './dataflow-files';

function writePipeline(...transformations) {
  const file = join(tempFolder(), 'pipeline.yaml');
  writeFileSync(file, stringify({ triggers: [onPoll()], transformations }));
  return file;
}

describe('exec', () => {
  const exec = (file, input, ...flags) => runCli(['exec', file, '--input', '-', ...flags], { input });

  it('prints the final document and nothing else', async () => {
    const result = await exec(writePipeline(set('$.a', 'b')), '\ufeff{ "2": 6.0, "1": 9007199254740993 }');
    expect(result).toMatchObject({ code: 0, stdout: '{"2":6.0,"1":9007199254740993,"a":"b"}\n', stderr: '' });
  });

  it('shows what each node changed with --trace', async () => {
    const { stderr } = await exec(
      writePipeline(set('$.a', 'b'), toInt('$.n'), toInt('$.n')),
      '{"n":"7"}',
      '--trace',
    );
    expect(stderr.replace(/, line \d+/g, '').split('\n')).toEqual([
      '1 SetPrimitiveValue@1',
      '    + $.a = "b"',
      '2 ConvertDataType@1',
      '    ~ $.n: "7" → 7',
      '3 ConvertDataType@1: no change',
      '',
    ]);
  });

  it.each([
    [
      'a node fails',
      [toInt('$.n')],
      '{"n":"x"}',
      1,
      /^error: Error in node 'PipelineExecution\/ConvertDataType@1'.*"x"/,
    ],
    [
      'the pipeline does not load',
      [{ type: 'Loger@1' }],
      '{}',
      2,
      /pipeline.yaml:\d+:\d+: error: .*Did you mean 'Logger@1'/,
    ],
    ['the input is not JSON', [], '{\n"a" 1}', 2, /standard input: Not valid JSON.*line 2, column 5/],
    ['the input is nested too deep', [], '['.repeat(100_000), 2, /limit of 64 levels/],
  ])('says in one line that %s', async (_, nodes, input, code, message) => {
    const result = await exec(writePipeline(...nodes), input);
    expect(result).toMatchObject({ code, stdout: '', stderr: expect.stringMatching(message) });
    expect(result.stderr.trim()).not.toContain('\n');
  });
});

describe('call', () => {
  const onExecute = { type: 'FromExecutePipelineCommand@1' };
  const file = writeDataflow({
    A: [onEvent, toInt('$.n')],
    B: [onEvent, say('B {$.n}')],
    X: [onExecute, say('X'), send('B')],
  });

  it('runs the DataFlow just for the call when there is no broker', async () => {
    const env = { DATAFLOW_STATE_DIR: tempFolder() };
    const call = (input, ...args) => runCli(['call', file, ...args, '--input', '-'], { input, env });
    expect(await call('{"n":"7"}', 'a')).toMatchObject({ code: 0, stdout: '{"n":7}\n' });
    expect(await call('{"n":"x"}', 'A')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('error: Target pipeline failed'),
    });
    expect(said((await call('{"n":1}', 'B', '--no-wait')).stderr)).toEqual(['B 1']);
    expect(said((await call('{"n":2}', 'X')).stderr)).toEqual(['X', 'B 2']);
    expect(said((await call('{"n":2}', 'X', '--dry-run')).stderr)).toEqual(['X']);
  });

  it('reaches a running host through the broker', async () => {
    const env = { DATAFLOW_BROKER_URL: await newVhost() };
    const host = await startHost(['run', file], env);
    expect((await runCli(['call', file, 'A', '--input', '-'], { input: '{"n":"7"}', env })).stdout).toBe(
      '{"n":7}\n',
    );
    const started = await runCli(['call', file, 'X', '--input', '-'], { input: '{"n":3}', env });
    expect(JSON.parse(started.stdout)).toMatchObject({ started: true });
    await host.waitForLog('«B 3»');
    await host.stop();
  });
});

describe('settings', () => {
  const file = writeDataflow({ A: [onPoll(), say('A')], B: [onPoll(), say('B')] });

  it('come from DATAFLOW_* variables', async () => {
    const { stderr, code } = await runCli(['run', file], {
      env: { DATAFLOW_ONCE: 'true', DATAFLOW_ONLY: 'b', DATAFLOW_WATCH: 'false' },
    });
    expect([code, said(stderr)]).toEqual([0, ['B']]);
  });

  it('take broker credentials from files', async () => {
    const url = new URL(await newVhost());
    const [user, password] = [url.username, url.password].map((text) => {
      const secret = join(tempFolder(), 'secret');
      writeFileSync(secret, `${decodeURIComponent(text) || 'guest'}\n`);
      return secret;
    });
    Object.assign(url, { username: 'wrong', password: 'wrong' });
    const { code } = await runCli([
      'errors',
      'list',
      file,
      '--broker',
      url.href,
      '--broker-username-file',
      user,
      '--broker-password-file',
      password,
    ]);
    expect(code).toBe(0);
  });

  it('give up with --once on a broker that refuses them, and say why', async () => {
    const { code, stderr } = await runCli(['run', file, '--once', '--broker', `${await newVhost()}-absent`]);
    expect(code).toBe(1);
    expect(stderr).toMatch(/^error: Cannot reach the broker: .* the virtual host does not exist/m);
  });

  it.each([
    [['run', file, '--only', 'C'], /no pipeline 'C'/],
    [['run', file, '--port', 'x'], /whole number from 0 to 65535/],
    [['run', file, '--broker', 'http://user:hunter2@127.0.0.1'], /must be a URL like/],
    [['run', join(tempFolder(), 'absent.yaml')], /absent.yaml: there is no such file/],
    [['run', tempFolder()], /There is no DataFlow in/],
    [['launch'], /unknown command/],
  ])('refuse bad usage %#', async (args, message) => {
    const { code, stderr } = await runCli(args);
    expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
    expect(stderr).not.toMatch(/hunter2|\n\s+at /);
  });
});

it.each([
  [{ X: [{ type: 'FromExecutePipelineCommand@1' }], B: [onEvent] }, 1],
  [{ X: [{ type: 'FromExecutePipelineCommand@1' }], B: {} }, 0],
])(
  'serves older controllers, which name only the DataFlow, if the pipeline is certain %#',
  async (pipelines, queues) => {
    const url = await newVhost();
    const host = await startHost(['run', writeDataflow(pipelines)], { DATAFLOW_BROKER_URL: url });
    const olderQueues = async () =>
      (await sharedBroker().management.request('GET', `queues${new URL(url).pathname}`)).filter(({ name }) =>
        /execute-pipeline-test-data-flow-f+$/.test(name),
      );
    await eventually(async () => expect(await olderQueues()).toHaveLength(queues));
    await host.stop();
  },
);

describe('the state folder', () => {
  const file = writeDataflow({ A: [onPoll({ n: 'red' }), toInt('$.n')] });

  it('is all that the errors commands need, wherever the DataFlow is', async () => {
    const cli = (...args) =>
      runCli([...args, '--state-dir', stateDir], { cwd: tempFolder({ 'broken.yaml': 'pipelines: 1' }) });
    const stateDir = tempFolder();
    await cli('run', file, '--once');
    expect((await cli('errors', 'list')).stdout).toMatch(/the text "red"/);
    expect(await cli('errors', 'purge', '--id', '5f0c')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('whole ids'),
    });
    expect(await cli('errors', 'list', 'A')).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('after its DataFlow'),
    });
    expect((await cli('errors', 'purge')).stdout).toBe('1 message purged\n');
  });

  it('ends --once if it cannot be read', async () => {
    const idle = writeDataflow({ A: [onEvent] });
    const { code, stderr } = await runCli(['run', idle, '--once', '--state-dir', idle]);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/^error: The state folder cannot be read/m)]);
  });
});
