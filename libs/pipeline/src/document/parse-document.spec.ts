import fc from 'fast-check';
import { flatRecords, LEADING_RECORDS } from '../../../../test/engine/flat-records';
import type { JsonArray } from './json-array';
import type { JsonObject } from './json-object';
import { parseDocument } from './parse-document';
import { parseJson } from './parse-json';
import { stringifyJson } from './stringify-json';
import { TableArray } from './table-array';

const ENDINGS = [']}', '],"origin":{"lines":[1]}}', ']} ', '],"records":[1]}', ',]}', ']', ']}}', ' ]}'];

function outcome(parse: () => unknown) {
  try {
    const document = parse() as JsonObject;
    const records = document.get('records') as JsonArray;
    return { text: stringifyJson(document), items: records.items.map(stringifyJson) };
  } catch (error) {
    return { code: error.code, message: error.message };
  }
}

it('a batch that is read as a table gives what the parser gives, or fails as it does', () => {
  let tables = 0;
  const property = fc.property(flatRecords, fc.constantFrom(...ENDINGS, ']}', ']}'), (records, ending) => {
    const text = `{"records":[${[...LEADING_RECORDS, ...records].join()}${ending}`;
    const read = () => {
      const document = parseDocument(text) as JsonObject;
      if (document.get('records') instanceof TableArray) tables++;
      return document;
    };
    expect(outcome(read)).toEqual(outcome(() => parseJson(text)));
  });
  fc.assert(property, { seed: 3, numRuns: 600 });
  expect(tables).toBeGreaterThan(150);
});

it('a batch keeps to the limit of levels', () => {
  const text = `{"records":[${LEADING_RECORDS.join()},{"id":"a","v":[1]}]}`;
  expect(stringifyJson(parseDocument(text, 4))).toBe(text);
  expect(() => parseDocument(text, 3)).toThrow('deeper than the limit of 3 levels');
});
