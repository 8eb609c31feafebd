import {
  DataError,
  DEFAULT_MAX_DEPTH,
  type Json,
  JsonNumber,
  JsonObject,
  JsonRows,
  parseJson,
  Rows,
} from '@dataflow-host/pipeline';
import { Damage, showingNuls, splitAtNuls } from './damage';
import { UNDECODABLE, wrongEncoding } from './encoding';
import { type Entry, faultyRecord, type FileRecord, type RecordReader } from './file-record';
import { type IsNull, nullMatcher } from './null-values';
import { linesOf, type TextBlock } from './text-blocks';

/** Leaves room for the batch and its array, or one deep record would make a whole message unreadable. */
const DEEPEST_RECORD = DEFAULT_MAX_DEPTH - 2;
/** An array of objects, or anything that is spread over lines. */
const JSON_DOCUMENT = /^\s*(?:\[\s*\{|[[{][ \t]*[\r\n])/;

const RECORDS_ALIKE = 8;
const [LINE_FEED, RETURN] = [10, 13];

/** Reads one JSON value per line. */
export class JsonLinesReader implements RecordReader {
  readonly isHolding = false;
  private readonly damage: Damage;
  private readonly isNull?: IsNull;
  private line = 0;
  /** A record of an earlier block. Those like it are read as rows of a table. */
  private sample?: Json;
  private mayBeDamaged = false;

  constructor(private readonly settings: { readonly encoding: string; readonly nullValues?: string[] }) {
    this.damage = new Damage(settings.encoding);
    this.isNull = nullMatcher(settings.nullValues);
  }

  read(block: TextBlock): Entry[] {
    if (this.line === 0) this.checkStart(block.text);
    this.damage.observe(block);
    this.mayBeDamaged = block.isAscii
      ? block.bytes.includes(0)
      : block.text.includes('\0') || block.text.includes(UNDECODABLE);
    const bytes = this.mayBeDamaged || this.isNull ? undefined : block.utf8;
    const rows = bytes && JsonRows.like<FileRecord>(this.sample ?? null, bytes);
    if (!rows) {
      const records = this.split(block.text);
      this.sample = sampleOf(records);
      return records;
    }
    const entries = this.scan(bytes, rows);
    // The records have changed, and most of them no longer fit.
    if (rows.height < entries.length) this.sample = undefined;
    return entries;
  }

  private split(block: string): FileRecord[] {
    const records: FileRecord[] = [];
    for (let text of linesOf(block)) {
      this.line++;
      if (this.mayBeDamaged && text[0] === '\0') {
        const [nuls, rest] = splitAtNuls(text);
        records.push(this.recordOf(nuls));
        text = rest;
      }
      if (text.trim() !== '') records.push(this.recordOf(text));
    }
    return records;
  }

  private scan(bytes: Buffer, rows: JsonRows<FileRecord>): Entry[] {
    const isLineEnd = (at: number): boolean =>
      at >= bytes.length || bytes[at] === LINE_FEED || bytes[at] === RETURN;
    const lines: number[] = [];
    for (let at = 0; at < bytes.length;) {
      let end = rows.scan(at);
      if (end >= 0 && isLineEnd(end)) {
        rows.keep();
        lines.push(++this.line);
      } else {
        for (end = at; !isLineEnd(end);) end++;
        for (const record of this.split(`${bytes.toString('utf8', at, end)}\n`)) rows.addOther(record);
      }
      at = end + (bytes[end] === RETURN && bytes[end + 1] === LINE_FEED ? 2 : 1);
    }
    const size = bytes.length / rows.height;
    return rows
      .parts()
      .map((part) => (part instanceof Rows ? { line: lines[part.from]!, rows: part, lines, size } : part));
  }

  private checkStart(text: string): void {
    if (/^[^\n]{0,3}\0[^\0]\0/.test(text))
      throw new DataError('WRONG_ENCODING', `Line 1 ${wrongEncoding(this.settings.encoding)}`);
    if (!JSON_DOCUMENT.test(text)) return;
    const found = text.trimStart()[0] === '[' ? 'a JSON array' : 'JSON that is spread over lines';
    throw new DataError(
      'NOT_JSON_LINES',
      `It holds ${found}, but JSON Lines has one whole record on each line, with no brackets around them`,
    );
  }

  private recordOf(text: string): FileRecord {
    const { line, damage } = this;
    const fault = this.mayBeDamaged ? damage.faultOf(text, line) : undefined;
    if (fault) return faultyRecord(line, showingNuls(text), fault.code, fault.message);
    try {
      return { line, value: this.withNulls(parseJson(text, DEEPEST_RECORD)), size: text.length };
    } catch (error) {
      if (!(error instanceof DataError)) throw error;
      return faultyRecord(line, text, error.code, error.message.replace('at line 1,', `at line ${line},`));
    }
  }

  private withNulls(record: Json): Json {
    const { isNull } = this;
    if (!isNull || !(record instanceof JsonObject)) return record;
    const values = record.values.map((value) => {
      const text = value instanceof JsonNumber ? value.text : value;
      return typeof text === 'string' && isNull(text) ? null : value;
    });
    return JsonObject.ofShape(record.shape, values);
  }
}

/** The last record, if those before it have the same keys. */
function sampleOf(records: readonly FileRecord[]): Json | undefined {
  const last = records.slice(-RECORDS_ALIKE).map(({ value }) => value);
  const keys = new Set(last.map((value) => value instanceof JsonObject && value.keys.join()));
  return keys.size === 1 ? last.at(-1) : undefined;
}
