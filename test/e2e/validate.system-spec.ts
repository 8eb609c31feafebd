import { runCli, tempFolder } from '../support';

const validate = (files, ...args) => runCli(['validate', ...args], { cwd: tempFolder(files) });

describe('validate', () => {
  it('reports all problems of all kinds of file on stdout, and exits with 2', async () => {
    const files = {
      'flow.yaml':
        'rtId: 67e132d6477e78e980bbb600\npipelines:\n  - { rtId: 67e132d6477e78e980bbb601, definition: a.yaml }',
      'a.yaml': 'triggers:\n  - type: FromPipelineDataEvent@1\ntransformations:\n  - type: Loger@1',
      'lone.yaml': 'transformations:\n  - type: If@1\n    operator: Equl\n    path: $.a[',
      'lone.test.yaml': 'pipeline: lone.yaml\ntests:\n  - { name: a, expect: { outptu: 1 } }',
      'compose.yaml': 'services: {}',
    };
    const { code, stdout, stderr } = await validate(files, '.');
    expect([code, stderr]).toEqual([2, '']);
    expect(stdout.trim().split('\n')).toEqual([
      "a.yaml:4:11: error: Unknown node type 'Loger@1'. Did you mean 'Logger@1'? A node of your own needs --plugin, or a provider in your Nest app.",
      "lone.test.yaml:3:26: error: Unknown option 'outptu'. Did you mean 'output'?",
      expect.stringMatching(/^lone.yaml:3:15: error: .*Did you mean 'Equal'\?$/),
      expect.stringMatching(/^lone.yaml:4:11: error: .*Malformed path/),
      'Checked 4 files: 4 errors, 0 warnings, 0 notes',
    ]);
  });

  it('warns of variables and route parameters, which stay as written', async () => {
    const files = {
      'a.yaml': [
        'triggers:',
        '  - { type: FromHttpRequest@1, path: /orders/:id }',
        "  - { type: FromHttpRequest@1, path: '/orders/{id}' }",
        '  - { type: FromHttpRequest@1, path: /orders:batch }',
        'transformations:',
        "  - { type: Group@1, transformations: [{ type: ToFile@1, file: '${OUT:-out}/a.jsonl' }] }",
        "  - { type: SetPrimitiveValue@1, value: 'Dear ${NAME}' }",
        '  - { type: PlaceholderReplace@1, replaceRules: [{ placeholder: name }] }',
        "  - { type: FormatString@1, format: 'Pay ${$.price}' }",
      ].join('\n'),
    };
    const { stdout } = await validate(files, 'a.yaml', '--no-notes');
    expect(stdout.trim().split('\n')).toEqual([
      expect.stringMatching(/^a.yaml:2:.* warning: .*no parameters/),
      expect.stringMatching(/^a.yaml:3:.* warning: .*no parameters/),
      expect.stringMatching(/^a.yaml:6:.* warning: .*\$\{OUT\} stays as written/),
      'Checked 1 file: 0 errors, 3 warnings',
    ]);
  });

  it('exits with 0 when there are only warnings and notes', async () => {
    const files = {
      'a.yaml':
        'triggers: [{ type: FromPolling@1, interval: 5 }]\ntransformations: [{ type: Flatten@1, path: "$[1:2]" }]',
    };
    const [all, fewer] = await Promise.all([
      validate(files, 'a.yaml'),
      validate(files, 'a.yaml', '--no-notes'),
    ]);
    expect(all).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/warning: .*\n.*note: .*\n.*1 warning, 1 note/),
    });
    expect(fewer).toMatchObject({ code: 0, stdout: expect.not.stringContaining('note') });
  });

  it('notes where a .NET adapter is less careful', async () => {
    const pipeline = `triggers: [{ type: FromHttpRequest@1, path: /a }]
transformations:
  - { type: SftpDelete@1, serverConfiguration: scada, remotePath: a }
  - { type: ImportFromCsv@1, columnMappings: [{ sourceColumn: a, targetProperty: a }] }`;
    const { stdout } = await validate({ 'a.yaml': pipeline }, 'a.yaml');
    expect(stdout).toMatch(/note: .*without a token.*\n.*note: .*any host key.*\n.*note: .*drops cells/);
  });

  it.each([
    ['absent.yaml', 'no such file'],
    ['other.yaml', "Did you mean 'transformations'?"],
    ['.', 'There is no DataFlow, pipeline or test file'],
  ])('does not pass %s', async (path, message) => {
    const { code, stdout, stderr } = await validate({ 'other.yaml': 'transformation: []' }, path);
    expect([code, stdout + stderr]).toEqual([2, expect.stringContaining(message)]);
  });
});
