import { checkPipeline, runPipeline } from './run-pipeline';

const upload = (csv: string) => JSON.stringify({ files: [{ data: btoa(csv) }] });
const JOIN = { path: '$.a[*]', keyPath: 'k', joinPath: '$.b[*]', joinKeyPath: 'k', itemPath: 'o' };
const JOINABLE = '{"a":[{"k":1}],"b":[{"k":1}]}';
const NO_RECORDS = ['{"a":[{"k":1}]}', '{"a":[{"k":1,"o":[]}]}'];
const RECORDS = '[{"Attributes":{"k":"x"}}]';
const MATH = { path: '$[*]', itemPath: 'n', value: 2 };
const PAIRS = { keyAttributeName: 'k', valueAttributeName: 'v' };
const UPDATE = { matchAttributeName: 'k', matchValue: 'x' };
const TEXT = { sourcePath: 's', targetPath: 's' };

/** The node, the option to leave out, the others, an input that needs it, and one that does not with its output. */
const CASES: [string, string, object, string, string, string?][] = [
  ['Math', 'itemPath', MATH, '[{"n":1}]', '[]'],
  ['Math', 'value', MATH, '[{"n":1}]', '[]'],
  ['Join', 'keyPath', JOIN, JOINABLE, NO_RECORDS[0], NO_RECORDS[1]],
  ['Join', 'joinKeyPath', JOIN, JOINABLE, NO_RECORDS[0], NO_RECORDS[1]],
  ['Join', 'joinPath', JOIN, JOINABLE, '{"a":[1]}'],
  ['Join', 'itemPath', JOIN, JOINABLE, '{"a":[1]}'],
  ['MapToRecordArray', 'keyAttributeName', PAIRS, '{"a":1}', '{"a":null}', '[]'],
  ['MapToRecordArray', 'valueAttributeName', PAIRS, '{"a":1}', '1', '[]'],
  ['UpdateRecordArrayItem', 'matchAttributeName', UPDATE, RECORDS, '[]'],
  ['UpdateRecordArrayItem', 'attributeName', { ...UPDATE, attributeUpdates: [{ value: 1 }] }, RECORDS, '[]'],
  ['ConvertDataType', 'valueType', { path: '$.a', onMissing: 'Skip' }, '{"a":1}', '{}'],
  ['DataMapping', 'targetValueType', { sourceValueType: 'Int', mappings: [{ sourceValue: 1 }] }, '1', '2'],
  ['PlaceholderReplace', 'placeholder', { path: '$.t', replaceRules: [{ path: '$.t' }] }, '{"t":"x"}', '{}'],
  ['TransformString', 'length', { ...TEXT, operation: 'SubstringFromEnd' }, '{"s":"x"}', '{"s":null}'],
  ['TransformString', 'pattern', { ...TEXT, operation: 'RegexExtract' }, '{"s":"x"}', '{"s":null}'],
  [
    'ImportFromCsv',
    'targetProperty',
    { columnMappings: [{ sourceIndex: 0 }] },
    upload('a\n1'),
    upload('a'),
    '[]',
  ],
  [
    'ImportFromCsv',
    'sourceColumn',
    { columnMappings: [{ targetProperty: 'v' }] },
    upload('a\n1'),
    upload('a'),
    '[]',
  ],
];

it.each(CASES)('%s without %s loads with a warning, and fails only on data that needs it', async (...row) => {
  const [type, option, others, needing, harmless, output = harmless] = row;
  const yaml = JSON.stringify({ transformations: [{ type: `${type}@1`, ...others, [option]: undefined }] });
  const { problems } = await checkPipeline(yaml);
  expect(problems.all.filter(({ severity }) => severity !== 'note')).toMatchObject([
    { severity: 'warning', message: expect.stringContaining(`'${option}' is missing`) },
  ]);
  expect(await runPipeline(yaml, harmless)).toBe(output);
  await expect(runPipeline(yaml, needing)).rejects.toThrow(`The option '${option}' is missing`);
});

it.each([
  'Math@1, itemPath: n, operation: Round',
  'Math@1, itemPath: n, valuePath: $.m',
  'TransformString@1, operation: Substring',
])('does not warn of what %s can do without', async (node) => {
  expect((await checkPipeline(`transformations: [{ type: ${node} }]`)).problems.all).toEqual([]);
});
