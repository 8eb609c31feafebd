import { DataError, type Json, JsonObject, stringifyJson } from '@dataflow-host/pipeline';
import { DateTime, SECONDS_PER_DAY, type TimeZone } from '../../values';
import { type Fault, type FileRecord, oneByOne, type RecordReader } from './file-record';
import type { TextBlock } from './text-blocks';
import { TimeSeries } from './time-series';

const LOCAL_TIME = /^(\d{4})-(\d\d)-(\d\d)[T ](\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)?$/;
/** Bounds the memory for rows that wait, and for a key that is no key. */
const MOST_HELD = 200_000;
const MOST_SERIES = 200_000;

export interface ZoneSettings {
  readonly timeZone: TimeZone;
  readonly timeZoneKey?: string;
  readonly isText: (member: string) => boolean;
}

/** A record with local times, on its way to UTC. */
interface Conversion {
  readonly record: FileRecord;
  values?: Json[];
  /** How many of its times wait for later rows. */
  open: number;
  fault?: Fault;
}

/**
 * Turns each time without a zone into a UTC instant. The hour that clocks repeat in autumn is settled by the
 * order of the rows, so a row may have to wait for later ones, and all rows after it wait too.
 */
export class LocalTimeReader implements RecordReader {
  /** By member, and then by key. */
  private readonly series = new Map<string, Map<string, TimeSeries>>();
  private held: Conversion[] = [];

  constructor(
    private readonly reader: RecordReader,
    private readonly settings: ZoneSettings,
  ) {}

  get isHolding(): boolean {
    return this.held.length > 0 || this.reader.isHolding;
  }

  async read(block: TextBlock, wholeFile: () => AsyncIterable<TextBlock>): Promise<FileRecord[]> {
    const { held } = this;
    for (const record of oneByOne(await this.reader.read(block, wholeFile))) held.push(this.convert(record));
    if (block.isLast || held.length > MOST_HELD)
      for (const byKey of this.series.values()) for (const series of byKey.values()) series.giveUp();
    const waiting = held.findIndex(({ open }) => open > 0);
    return held.splice(0, waiting < 0 ? held.length : waiting).map(finished);
  }

  private convert(record: FileRecord): Conversion {
    const conversion: Conversion = { record, open: 0 };
    const { value } = record;
    if (record.fault || !(value instanceof JsonObject)) return conversion;
    value.values.forEach((member, slot) => {
      const parts = typeof member === 'string' && member[4] === '-' && LOCAL_TIME.exec(member);
      if (parts && !this.settings.isText(value.keys[slot]!)) this.convertTime(conversion, value, slot, parts);
    });
    return conversion;
  }

  private convertTime(
    conversion: Conversion,
    record: JsonObject,
    slot: number,
    parts: RegExpExecArray,
  ): void {
    const { timeZone, timeZoneKey } = this.settings;
    const [written, year, month, day, hour, minute, second = '0', fraction = ''] = parts;
    const name = record.keys[slot]!;
    const fail = (code: string, why: string): void => {
      conversion.fault ??= {
        code,
        message: `Line ${conversion.record.line} has '${written}' in '${name}', ${why}`,
      };
    };
    const endsDay = hour === '24' && +minute! + +second + +fraction === 0;
    const clock = DateTime.of(+year!, +month!, +day!, endsDay ? 0 : +hour!, +minute!, +second);
    if (!clock) return fail('INVALID_TIME', 'which is no date and time');
    const instants = timeZone.secondsShowing(clock.seconds + (endsDay ? SECONDS_PER_DAY : 0));
    if (instants.length === 0) return fail('SKIPPED_TIME', `which the clocks of ${timeZone.name} skip`);

    conversion.open++;
    this.seriesOf(record, name).add(instants, Number(`0${fraction}`), (instant) => {
      conversion.open--;
      if (instant === undefined) {
        const advice = timeZoneKey ? '' : ". If the file has several series, set 'timeZoneKey'";
        return fail(
          'AMBIGUOUS_TIME',
          `which occurs twice in ${timeZone.name}; the rows do not tell which${advice}`,
        );
      }
      const utc = DateTime.at(instant, 0, '')?.toString();
      if (utc) (conversion.values ??= [...record.values])[slot] = `${utc}${fraction}Z`;
    });
  }

  private seriesOf(record: JsonObject, member: string): TimeSeries {
    const { timeZoneKey } = this.settings;
    const value = timeZoneKey === undefined ? '' : record.get(timeZoneKey);
    if (value === undefined && this.series.size === 0) {
      const message = `The first record has no '${timeZoneKey}', which 'timeZoneKey' names`;
      throw new DataError('CSV_COLUMN_MISSING', message);
    }
    const key = typeof value === 'string' ? value : stringifyJson(value ?? null);
    let byKey = this.series.get(member);
    if (!byKey) this.series.set(member, (byKey = new Map<string, TimeSeries>()));
    let series = byKey.get(key);
    if (!series) {
      series = new TimeSeries();
      if (byKey.size >= MOST_SERIES) {
        for (const old of byKey.values()) old.giveUp();
        byKey.clear();
      }
      // A copy, since a cell is a slice that keeps its whole block alive.
      byKey.set(Buffer.from(key).toString(), series);
    }
    return series;
  }
}

function finished({ record, values, fault }: Conversion): FileRecord {
  if (fault) return { ...record, fault };
  if (!values) return record;
  const { line, size, value } = record;
  return { line, value: JsonObject.ofShape((value as JsonObject).shape, values), size };
}
