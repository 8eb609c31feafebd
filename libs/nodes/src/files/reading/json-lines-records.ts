import { DataError, DEFAULT_MAX_DEPTH, parseJson } from '@dataflow-host/pipeline';
import { UNDECODABLE, wrongEncoding } from '../text/encoding';
import { linesOf, textBlocks } from '../text/text-blocks';
import { faultyRecord, type FileRecord, type OpenFile } from './file-record';

/** Leaves room for the batch and its array, or one deep record would make a whole message unreadable. */
const DEEPEST_RECORD = DEFAULT_MAX_DEPTH - 2;

/** Reads one JSON value per line, a block at a time. */
export async function* jsonLinesRecords(open: OpenFile, encoding: string): AsyncGenerator<FileRecord[]> {
  let line = 0;
  for await (const block of textBlocks(open(), encoding)) {
    const records: FileRecord[] = [];
    for (const text of linesOf(block.text)) {
      line++;
      if (text.trim() !== '') records.push(recordOf(text, line, encoding));
    }
    yield records;
  }
}

function recordOf(text: string, line: number, encoding: string): FileRecord {
  if (text.includes(UNDECODABLE)) {
    return faultyRecord(line, text, 'WRONG_ENCODING', `Line ${line} ${wrongEncoding(encoding)}`);
  }
  try {
    return { line, value: parseJson(text, DEEPEST_RECORD), size: text.length };
  } catch (error) {
    if (!(error instanceof DataError)) throw error;
    return faultyRecord(line, text, error.code, error.message.replace('at line 1,', `at line ${line},`));
  }
}
