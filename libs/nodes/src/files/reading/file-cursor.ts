import { crc32 } from 'node:zlib';
import { CsvReader } from '../csv/csv-reader';
import { looseName } from '../csv/header';
import type { Content } from '../memory/file-progress';
import type { Entry, RecordReader } from '../text/file-record';
import { JsonLinesReader } from '../text/json-lines-reader';
import { LocalTimeReader } from '../text/local-times';
import { LARGE_BLOCK_BYTES, LineDecoder } from '../text/text-blocks';
import { EDGE_BYTES, type FileBytes } from './file-bytes';
import type { ReadingOptions } from './reading.options';

/** A file that is followed is compared in full at most this often, and at this rate on average. */
const FULL_CHECK_EVERY_MS = 60_000;
const FULL_CHECK_BYTES_PER_MS = 100;

/**
 * A place in a file, with all that its rows so far have shown: the header, the notation and the times.
 * It is never stored. After a restart a new one passes over the confirmed lines, and learns the same from them.
 */
export class FileCursor {
  content: Content = { size: 0, checksum: 0, head: 0 };
  /** Set while only the edges of what it has read have been compared with the file. */
  fullCheckAt?: number;
  private readonly decoder: LineDecoder;
  private readonly reader: RecordReader;
  private edge: Buffer = Buffer.alloc(0);
  private checkedAt = Date.now();

  constructor(
    name: string,
    private readonly options: ReadingOptions,
    log: (message: string) => void,
  ) {
    this.reader = readerFor(name, options, log);
    this.decoder = this.newDecoder();
  }

  /** Whether rows wait for more of the file, or for its end. */
  isHolding(size: number): boolean {
    return this.content.size < size || this.reader.isHolding;
  }

  /** It has taken a last line without a line end, and could not tell what is appended from a new line. */
  get isWithinLine(): boolean {
    return !this.decoder.endsLine(this.edge);
  }

  /** The records from here to the end of the file, a block at a time. */
  async *records(bytes: FileBytes, isFinished: boolean): AsyncGenerator<Entry[]> {
    const wholeFile = () => this.newDecoder().blocks(bytes.range(0), isFinished);
    for await (const block of this.decoder.blocks(bytes.range(this.content.size), isFinished)) {
      const records = await this.reader.read(block, wholeFile);
      this.pass(block.bytes);
      yield records;
    }
  }

  /** Whether a quick look shows that the file has only grown. False also when a full check is due. */
  async seemsContinuedBy(bytes: FileBytes): Promise<boolean> {
    const { content, edge } = this;
    this.fullCheckAt = this.checkedAt + Math.max(FULL_CHECK_EVERY_MS, content.size / FULL_CHECK_BYTES_PER_MS);
    return (
      Date.now() < this.fullCheckAt &&
      (await bytes.hasHeadOf(content)) &&
      edge.equals(await bytes.slice(content.size - edge.length, content.size))
    );
  }

  noteFullCheck(): void {
    this.checkedAt = Date.now();
    this.fullCheckAt = undefined;
  }

  /** Whether the line that ended with the file at `size` has got more characters since. */
  async goesOnAt(size: number, bytes: FileBytes): Promise<boolean> {
    const start = Math.max(0, size - 4);
    return size > 0 && this.decoder.goesOnAt(await bytes.slice(start, size + 4), size - start);
  }

  private newDecoder(): LineDecoder {
    return new LineDecoder(
      this.options.encoding,
      this.reader instanceof CsvReader ? LARGE_BLOCK_BYTES : undefined,
    );
  }

  private pass(bytes: Buffer): void {
    if (bytes.length === 0) return;
    const { size, checksum, head } = this.content;
    this.content = {
      size: size + bytes.length,
      checksum: crc32(bytes, checksum),
      head: size < EDGE_BYTES ? crc32(bytes.subarray(0, EDGE_BYTES - size), head) : head,
    };
    this.edge = Buffer.concat([this.edge, bytes.subarray(-EDGE_BYTES)]).subarray(-EDGE_BYTES);
  }
}

function readerFor(name: string, options: ReadingOptions, log: (message: string) => void): RecordReader {
  const format = options.format ?? (/\.(?:jsonl|ndjson)$/i.test(name) ? 'JsonLines' : 'Csv');
  const reader =
    format === 'JsonLines'
      ? new JsonLinesReader(options)
      : new CsvReader(options, ({ passedOver }) => {
          const lines = passedOver.map(({ line }) => line).join(', ');
          if (lines) log(`${name}: passing over titles, comments or units in line ${lines}`);
        });
  const { timeZone, timeZoneKey, textColumns = [] } = options;
  if (!timeZone) return reader;
  const asText = new Set(textColumns.map(looseName));
  const isText = (member: string): boolean => asText.size > 0 && asText.has(looseName(member));
  return new LocalTimeReader(reader, { timeZone, timeZoneKey, isText });
}
