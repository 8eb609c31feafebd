import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT, runCli, tempFolder } from '../support';

const manual = readFileSync(join(PROJECT_ROOT, 'docs/testing-pipelines.md'), 'utf8');
const files = Object.fromEntries(
  [...manual.matchAll(/```yaml\n(# (.*)\n[^]*?)```/g)].map(([, text, name]) => [name, text]),
);
const test = (changed, ...args) => runCli(['test', ...args], { cwd: tempFolder({ ...files, ...changed }) });

describe('test', () => {
  it('passes the tests of the orders example', async () => {
    const exit = await runCli(['test', join(PROJECT_ROOT, 'examples/orders')]);
    expect(exit).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('5 passed, 0 failed'),
      stderr: '',
    });
  });

  it('shows a failure as the manual does, and exits with 1', async () => {
    const wrong = files['quote.test.yaml'].replace('offer: { price: 0.10 }', 'offer: { price: 0.1 }');
    const [, stdout] = /\$ dataflow-host test .*\n([^]*?)```/.exec(manual);
    expect(await test({ 'quote.test.yaml': wrong }, 'quote.test.yaml')).toMatchObject({ code: 1, stdout });
  });

  it('picks tests by name', async () => {
    expect(await test({}, '.', '--match', 'PASSES')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('1 test: 1 passed'),
    });
  });

  it.each([
    [{ 'quote.yaml': 'transformations: [{ type: Nope@1 }]' }, ['.'], 'quote.yaml:1:27'],
    [{}, ['quote.yaml'], 'not a test file'],
    [{}, ['.', '--match', 'absent'], "No test has 'absent'"],
  ])('exits with 2 when it has nothing sound to run, case %#', async (changed, args, message) => {
    expect(await test(changed, ...args)).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  });
});
