import {
  IntegerArray,
  type Json,
  JsonArray,
  JsonNumber,
  JsonObject,
  type RejectedRecord,
} from '@dataflow-host/pipeline';

export const ORIGIN_KEY = 'origin';

/** Where one record was read. */
export interface RecordSource {
  readonly file: string;
  /** The same whenever the same upload is read again. */
  readonly version: string;
  readonly line: number;
}

/** The `origin` that stands beside an array of records: their file, and a line for each. */
export class Origin {
  private constructor(
    private readonly json: JsonObject,
    private readonly file: string,
    private readonly version: string,
    /** Absent if there is not one for each record, as when another node has added or removed some. */
    private readonly lines?: JsonArray,
  ) {}

  static read(json: Json | undefined, recordCount: number): Origin | undefined {
    if (!(json instanceof JsonObject)) return undefined;
    const [file, version, lines] = [json.get('file'), json.get('version'), json.get('lines')];
    if (typeof file !== 'string' || !(lines instanceof JsonArray)) return undefined;
    return new Origin(
      json,
      file,
      typeof version === 'string' ? version : '',
      lines.length === recordCount ? lines : undefined,
    );
  }

  /** The `origin` of records that all come from one upload. */
  static shared(sources: readonly (RecordSource | undefined)[]): JsonObject | undefined {
    const [first] = sources;
    if (!first) return undefined;
    const { file, version } = first;
    if (!sources.every((source) => source?.file === file && source.version === version)) return undefined;
    const lines = new IntegerArray(sources.map((source) => source!.line));
    return JsonObject.of({ file, version, lines });
  }

  sourceOf(index: number): RecordSource | undefined {
    const line = this.lines?.at(index);
    return line instanceof JsonNumber
      ? { file: this.file, version: this.version, line: line.value }
      : undefined;
  }

  /** The `origin` of the records from `start` up to `end`, if their lines are known. */
  slice(start: number, end: number): JsonObject | undefined {
    const { file, version, lines } = this;
    if (!lines) return undefined;
    const own = end - start === lines.length ? lines : JsonArray.of(lines.items.slice(start, end));
    return JsonObject.of({ file, version, lines: own });
  }

  /** The `origin` of the records that stay. */
  without(indexes: readonly number[]): JsonObject {
    const { json, lines } = this;
    if (indexes.length === 0) return json;
    // Lines that did not match must not come to match by chance.
    return lines ? json.with('lines', lines.without(indexes)) : json.without('lines');
  }
}

export function rejectionPlace(
  source: RecordSource | undefined,
): Pick<RejectedRecord, 'file' | 'line' | 'identity'> | undefined {
  if (!source) return undefined;
  const { file, version, line } = source;
  return { file, line, identity: JSON.stringify([file, version, line]) };
}
