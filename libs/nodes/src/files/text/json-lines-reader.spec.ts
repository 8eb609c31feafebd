import { stringifyJson } from '@dataflow-host/pipeline';
import fc from 'fast-check';
import { flatRecords } from '../../../../../test/engine/flat-records';
import { oneByOne } from './file-record';
import { JsonLinesReader } from './json-lines-reader';
import { TextBlock } from './text-blocks';

/** Only a block that is still in its bytes is scanned for rows. */
function read(text: string, isScanned: boolean) {
  const reader = new JsonLinesReader({ encoding: 'utf-8' });
  return ['{"id":"T0","v":1}\n', text, '{"id":"T9","v":9}'].flatMap((each) => {
    const bytes = Buffer.from(each);
    return reader.read(new TextBlock(bytes, false, false, isScanned ? bytes : bytes.toString()));
  });
}

it('lines that are scanned in bytes are those that are parsed one by one', () => {
  let runsOfRows = 0;
  const ends = fc.infiniteStream(fc.constantFrom('\n', '\n', '\n', '\r\n', '\r', '\n\n', ' \n'));
  const property = fc.property(flatRecords, ends, (records, end) => {
    const text = records.map((record) => record + end.next().value).join('');
    const [scanned, parsed] = [read(text, true), read(text, false)];
    runsOfRows += scanned.filter((entry) => 'rows' in entry).length;
    const shown = (entries: typeof parsed) =>
      oneByOne(entries).map(({ line, value, fault }) => [line, stringifyJson(value), fault]);
    expect(shown(scanned)).toEqual(shown(parsed));
  });
  fc.assert(property, { seed: 4, numRuns: 400 });
  expect(runsOfRows).toBeGreaterThan(1000);
});
