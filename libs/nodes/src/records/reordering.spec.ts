import { runRecords } from '../../../../test/engine/run-records';

const batch = {
  records: [
    { id: 'a', v: '-1' },
    { id: 'b', v: '2' },
    { id: 'c', v: '3' },
  ],
  origin: { file: 'day.csv', version: '1', lines: [2, 3, 4] },
};
const CONVERT = `{ type: ProcessRecords@1, transformations: [{ type: ConvertDataType@1, valueType: Double, path: $.v, targetPath: $.v }] }`;
const jsonata = (expression: string) =>
  `{ type: Jsonata@1, expression: '${expression}', targetPath: $.records }`;

it.each([
  ['sorted', [CONVERT, jsonata('records^(>v)')], [4, 3]],
  ['sorted and renamed', [jsonata('records^(>id).{"name": id, "v": $number(v) * 2}')], [4, 3]],
  ['changed in place', [jsonata('records.{"id": id, "v": $number(v) * 2}')], [3, 4]],
])('records that are %s keep their lines', async (_, nodes, lines) => {
  const validate = '{ type: Validate@1, rules: { v: { minimum: 0 } } }';
  const { rejected, output } = await runRecords(`[${[...nodes, validate].join()}]`, batch);
  expect(rejected).toMatchObject([{ file: 'day.csv', line: 2 }]);
  expect(output.origin.lines).toEqual(lines);
});
