const inLoop = (node: string) =>
  `ForEach@1, iterationPath: $.items, targetPath: $.out, transformations: [{ type: ${node} }]`;
const perMatch = (node: string) => `${node}, path: '$.items[*]', targetPath: $.out`;
const onArray = (node: string) => `${node}, path: $.items, targetPath: $.out`;
const perItem = (node: string) => inLoop(`${node}, targetPath: $.key.out`);
const SET = '[{ type: SetPrimitiveValue@1, targetPath: $.key.out, value: x }]';
const JOIN = 'keyPath: $.id, joinKeyPath: $.id, itemPath: $.out';

/** Each node at work on all the items of `inputOf`. One that takes a single value runs in a loop. */
export const NODE_CASES: Record<string, string> = {
  ForEach: 'ForEach@1, iterationPath: $.items, targetPath: $.out',
  'ForEach, nested': inLoop('ForEach@1, iterationPath: $.key.tags, targetPath: $.key.out'),
  For: 'For@1, countPath: $.count, indexTargetPath: $.i, targetPath: $.out, transformations: [{ type: FormatString@1, format: "{$.i}" }]',
  If: inLoop(`If@1, path: $.key.name, operator: LessThan, value: m, transformations: ${SET}`),
  'If, RegexMatch': inLoop(
    String.raw`If@1, path: $.key.name, operator: RegexMatch, value: '^[a-z]+(-\d+)*$', transformations: ${SET}`,
  ),
  Switch: inLoop(`Switch@1, path: $.key.group, valueType: Int, cases: [{ value: [1, 2] }], default: ${SET}`),
  Group: inLoop(`Group@1, transformations: ${SET}`),
  SelectByPath: inLoop('SelectByPath@1, selectPath: [{ path: $.key.name, targetPath: $.key.out }]'),
  SetPrimitiveValue: perItem('SetPrimitiveValue@1, valueType: Double, valuePath: $.key.value'),
  SetArrayOfPrimitiveValues: perItem('SetArrayOfPrimitiveValues@1, values: [a, b]'),
  WriteJson: perItem(`WriteJson@1, jsonString: '{"a":1}'`),
  'WriteJson, Merge': inLoop(
    `WriteJson@1, jsonString: '{"a":1}', targetPath: $.key, targetValueWriteMode: Merge`,
  ),
  ConvertDataType: perItem('ConvertDataType@1, path: $.key.at, valueType: DateTime'),
  DataMapping: perItem(
    'DataMapping@1, path: $.key.group, sourceValueType: Int, targetValueType: String, mappings: [{ sourceValue: 1, targetValue: a }]',
  ),
  DateTime: perItem('DateTime@1, path: $.key.at, operation: AddDays, value: 1'),
  'DateTime, time zone': perItem(
    'DateTime@1, path: $.key.at, operation: ConvertFromTimeZone, value: Europe/Vienna',
  ),
  Project: "Project@1, path: '$.items[*]', fields: [{ path: name }, { path: tags }]",
  'Project, clear':
    "Project@1, path: '$.items[*]', clear: true, fields: [{ path: name, inclusion: true }, { path: id, inclusion: true }]",
  Math: "Math@1, path: '$.items[*]', itemPath: value, value: 2",
  LinearScaler: perItem('LinearScaler@1, path: $.key.value'),
  SumAggregation:
    "SumAggregation@1, targetPath: $.out, aggregations: [{ path: '$.items[*]', aggregationPath: value, value: 1 }]",
  Concat: "Concat@1, path: '$.items[*]', concatSubPath: out, parts: [{ valuePath: name }, { valuePath: id }]",
  FormatString: perItem("FormatString@1, format: '{$.key.name} of {$.count}'"),
  PlaceholderReplace: perItem(
    'PlaceholderReplace@1, path: $.template, replaceRules: [{ placeholder: name, path: $.key.name }]',
  ),
  TransformString: perMatch('TransformString@1, sourcePath: name, operation: Trim'),
  'TransformString, RegexExtract': perMatch(
    String.raw`TransformString@1, sourcePath: name, operation: RegexExtract, pattern: '-(\d+)'`,
  ),
  Base64Encode: perMatch('Base64Encode@1, sourcePath: name'),
  Base64Decode: perMatch('Base64Decode@1, sourcePath: data'),
  Hash: perMatch('Hash@1, sourcePath: name, algorithm: Sha256'),
  ComputeFileHash: perItem('ComputeFileHash@1, path: $.key.data'),
  Flatten: "Flatten@1, path: '$..tags[*]', targetPath: $.out",
  'Flatten, rich filter': "Flatten@1, path: '$.items[?(@.group > 3 && @.value < 1000)]', targetPath: $.out",
  Map: 'Map@1, selectPaths: [items, ids], targetPath: $.out',
  Join: `Join@1, path: '$.items[*]', joinPath: '$.items[*]', ${JOIN}`,
  'Join, in a loop': inLoop(`Join@1, path: $.key, joinPath: '$.full.items[*]', ${JOIN}`),
  Distinct: onArray('Distinct@1, distinctValuePath: id'),
  GroupBy: onArray('GroupBy@1, keyPath: group'),
  MinMax: onArray('MinMax@1, valuePath: at'),
  MapToRecordArray:
    'MapToRecordArray@1, path: $.byName, targetPath: $.out, keyAttributeName: K, valueAttributeName: V',
  UpdateRecordArrayItem: onArray(
    'UpdateRecordArrayItem@1, matchAttributeName: Id, matchValuePath: $.count, attributeUpdates: [{ attributeName: A }]',
  ),
  Logger: inLoop('Logger@1, messagePath: $.key.name'),
  PrintDebug: 'PrintDebug@1',
  SetPipelineExecutionResult: 'SetPipelineExecutionResult@1',
};

export function inputOf(count: number): string {
  const ids = Array.from({ length: count }, (_, i) => i + 1);
  const items = ids.map((id) => ({
    id,
    name: `item-${id}`,
    group: id % 10,
    value: id / 4,
    at: new Date(Date.UTC(2026, 4, 1, 0, 0, id)).toISOString(),
    data: btoa(`content ${id}`),
    tags: ['a', 'b'],
    Attributes: { Id: `${id}` },
  }));
  const byName = Object.fromEntries(items.map(({ name, id }) => [name, id]));
  return JSON.stringify({ count, template: 'Dear ${name}', items, ids, byName });
}
