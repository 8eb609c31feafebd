import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT, runCli, tempFolder } from '../support';

const PLUGIN = ['--plugin', 'examples/plugin/plugin.mjs'];
const inCheckout = (...args: string[]) =>
  runCli([...args, ...PLUGIN], { cwd: PROJECT_ROOT, input: '{"iban":"DE004711"}' });

/** A folder in which the checkout counts as installed. */
function project(files: Record<string, string>): string {
  const folder = tempFolder({ 'greet.yaml': 'transformations: [{ type: Greet@1 }]', ...files });
  mkdirSync(join(folder, 'node_modules'), { recursive: true });
  symlinkSync(PROJECT_ROOT, join(folder, 'node_modules/dataflow-host'));
  symlinkSync(join(PROJECT_ROOT, 'node_modules/@nestjs'), join(folder, 'node_modules/@nestjs'));
  return folder;
}

const GREET = `
  const { Inject, Injectable, Module } = require('@nestjs/common');
  const { JsonObject, NodeOptions, PipelineNode } = require('dataflow-host');
  class Words { hello = 'Hello' }
  Injectable()(Words);
  class Greet {
    constructor(words) { this.words = words }
    compile = () => (context) => { context.root = context.root instanceof JsonObject && this.words.hello };
  }
  Inject(Words)(Greet, undefined, 0);
  PipelineNode({ type: 'Greet@1', summary: 'Greets.', options: NodeOptions })(Greet);
  class Greetings {}
`;

describe('a plugin', () => {
  it('is known to exec, call and schema', async () => {
    const exec = await inCheckout('exec', 'examples/plugin/payment.yaml', '--input', '-');
    expect(exec.stdout).toBe('{"iban":"****4711"}\n');
    const call = await inCheckout(
      'call',
      'examples/plugin',
      'Payment',
      '--input',
      '-',
      '--state-dir',
      tempFolder(),
    );
    expect(call.stdout).toBe(exec.stdout);
    expect((await inCheckout('schema')).stdout).toContain('How many characters stay readable');
  });

  it('is named as a cause when it is forgotten', async () => {
    const { stdout } = await runCli(['validate', 'examples/plugin'], { cwd: PROJECT_ROOT });
    expect(stdout).toMatch(/Unknown node type 'Mask@1'.*needs --plugin/);
  });

  it('has its class-validator rules checked', async () => {
    const folder = tempFolder({ 'a.yaml': 'transformations: [{ type: Mask@1, keep: -1 }]' });
    expect((await inCheckout('validate', folder)).stdout).toMatch(
      /a.yaml:1:41.*'keep' must not be less than 0/,
    );
  });

  it.each([
    ['nodes and services', 'Object.assign(module.exports, { Greet, Words })'],
    [
      'a Nest module',
      'Module({ providers: [Greet, Words] })(Greetings); module.exports = { Greetings, Greet }',
    ],
    ['a dynamic module', 'module.exports = { module: Greetings, providers: [Greet, Words] }'],
  ])('may export %s', async (_, exporting) => {
    const cwd = project({ 'greet.cjs': GREET + exporting });
    expect(await runCli(['exec', 'greet.yaml', '--plugin=greet.cjs'], { cwd })).toMatchObject({
      stdout: '"Hello"\n',
      stderr: '',
    });
  });

  it('may be a package of ES modules, and one of several in DATAFLOW_PLUGIN', async () => {
    const cwd = project({
      'both.yaml': 'transformations: [{ type: Greet@1 }, { type: Mask@1 }]',
      'node_modules/greet/package.json': '{ "exports": { "import": "./index.mjs" } }',
      'node_modules/greet/index.mjs': "export { Greet, Words } from './greet.cjs'",
      'node_modules/greet/greet.cjs': `${GREET} module.exports = { Greet, Words }`,
    });
    const env = { DATAFLOW_PLUGIN: `greet, ${join(PROJECT_ROOT, PLUGIN[1]!)}` };
    expect(await runCli(['exec', 'both.yaml'], { cwd, env })).toMatchObject({
      stdout: '"*ello"\n',
      stderr: '',
    });
  });

  it("runs on the host's Nest, whichever copy lies beside it", async () => {
    const cwd = project({
      'p/index.js': `${GREET}
        Inject(require('@nestjs/core').ModuleRef)(Words, undefined, 0);
        new (require('@nestjs/common').Logger)('Greet').warn('Loaded');
        Object.assign(exports, { Greet, Words })`,
      'p/node_modules/@nestjs/common/index.js': 'throw new Error("A second Nest")',
    });
    expect(await runCli(['exec', 'greet.yaml', '--plugin', 'p/index.js'], { cwd })).toMatchObject({
      stdout: '"Hello"\n',
      stderr: expect.stringMatching(/^\S+ warn +\[Greet] Loaded\n$/),
    });
  });

  it('that is still TypeScript is refused with advice', async () => {
    const cwd = project({ 'p.ts': '@PipelineNode({}) export class Greet {}' });
    const { code, stderr } = await runCli(['schema', '--plugin', 'p.ts'], { cwd });
    expect([code, stderr]).toEqual([2, expect.stringContaining('Compile TypeScript first')]);
  });

  it.each([
    ['is missing', {}, /Cannot find the plugin p\/index.js/],
    [
      'throws',
      { 'p/index.js': 'throw new Error("No licence")' },
      /Cannot load the plugin p\/index.js: No licence/,
    ],
    ['has no node', { 'p/index.js': 'exports.a = 1' }, /exports no @PipelineNode class/],
    [
      'lacks a service',
      { 'p/index.js': `${GREET} exports.Greet = Greet` },
      /can't resolve dependencies of the Greet/,
    ],
    [
      'brings another version of the host',
      {
        'p/index.js': '',
        'p/node_modules/dataflow-host/index.js': '',
        'p/node_modules/dataflow-host/package.json': '{"version":"0.0.1"}',
      },
      /must import this very dataflow-host/,
    ],
  ])('that %s is refused by name', async (_, files, message) => {
    const { code, stderr } = await runCli(['schema', '--plugin', 'p/index.js'], { cwd: project(files) });
    expect(stderr).toMatch(message);
    expect(stderr).not.toMatch(/^\s+at /m);
    expect(code).not.toBe(0);
  });
});
