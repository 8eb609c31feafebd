import { linesLoggedBy, nodeTests } from '../../../../test/conformance/node-tests';

describe('Logger@1', () => {
  const { refuses, yaml } = nodeTests('Logger@1');

  it.each([
    ["message: '{$.a}'", 'log', '{$.a}'],
    ['messagePath: $.o, level: Warning', 'warn', '{"n":1.0}'],
    ['messagePath: $.absent, level: Debug', 'debug', '<missing>'],
    ['messagePath: $.a, level: Error', 'error', 'one\\ntwo'],
    ['messagePath: $.long', 'log', 'x'.repeat(2048)],
    [
      "message: m, missingValue: '-', attributes: [{ name: k, value: v }, { name: a, valuePath: $.a }, { name: b, valuePath: $.b }]",
      'log',
      'm k="v" a="one\\ntwo" b="-"',
    ],
    ['message: m, attributes: [{ name: l, valuePath: $.long }]', 'log', `m l="${'x'.repeat(256)}"`],
  ])('logs with %s', async (options, level, text) => {
    const input = `{"a":"one\\ntwo","o":{"n":1.0},"long":"${'x'.repeat(3000)}"}`;
    expect(await linesLoggedBy(yaml(options), input)).toEqual([[level, `Logger@1: ${text}`]]);
  });

  refuses('with two messages', 'message: m, messagePath: $.m', 'not both');
  refuses('with too many attributes', `message: m, attributes: [${'{ name: a },'.repeat(21)}]`, '20');
});
