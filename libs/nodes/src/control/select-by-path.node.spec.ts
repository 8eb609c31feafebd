import { nodeTests } from '../../../../test/conformance/node-tests';
import { newRun, runPipeline } from '../../../../test/engine/run-pipeline';

describe('SelectByPath@1', () => {
  const { gives, yaml } = nodeTests('SelectByPath@1');

  gives(
    'swaps two values',
    'selectPath: [{ path: $.a, targetPath: $.b }, { path: $.b, targetPath: $.a }]',
    '{"a":1,"b":2}',
    '{"a":2,"b":1}',
  );
  gives(
    'skips an entry without a value',
    'selectPath: [{ path: $.a, targetPath: $.b }]',
    '{"a":null}',
    '{"a":null}',
  );

  it('writes nothing for an entry whose nodes stop', async () => {
    const request = "{ type: MakeHttpRequest@1, url: 'http://127.0.0.1/', onHttpError: LogAndStop }";
    const options = `selectPath: [{ path: $.a, targetPath: $.b, transformations: [${request}] }, { path: $.a, targetPath: $.c }]`;
    const run = newRun({ outside: { fetch: async () => new Response('', { status: 404 }) } });
    expect(await runPipeline(yaml(options), '{"a":1}', { run })).toBe('{"a":1,"c":1}');
  });
});
