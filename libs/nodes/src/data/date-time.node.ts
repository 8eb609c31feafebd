import {
  type DataContext,
  DataError,
  describeJson,
  type Json,
  JsonNumber,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  type Step,
  TargetOptions,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import {
  atOption,
  clockText,
  type Codec,
  codecs,
  compileDatePattern,
  DateTime,
  literalAs,
  needingDocument,
  ON_AMBIGUOUS,
  type OnAmbiguous,
  optionalValuePath,
  requireAs,
  SECONDS_PER_DAY,
  TICKS_PER_SECOND,
  ticksIn,
  TimeZone,
  timeZoneName,
  valuePath,
  writerFor,
  wrongType,
} from '../values';
import { floored, flooredIn, TICKS_PER_DAY } from './floor-date';

const OPERATIONS = [
  'Now',
  'StartOfDay',
  'AddDays',
  'AddHours',
  'AddMinutes',
  'AddSeconds',
  'DaysBetween',
  'Format',
  'CombineDateTime',
  'ExtractDate',
  'ExtractTime',
  'ConvertToTimeZone',
  'FromUnixTimeMilliseconds',
  'ConvertFromTimeZone',
  'StartOfMonth',
  'Floor',
] as const;

const TICKS_PER_MILLISECOND = TICKS_PER_SECOND / 1000;
const AMBIGUITY_REMEDY =
  'Set onAmbiguous to Earlier or Later, or timeZone on a file trigger, which goes by the order of the rows';

class DateTimeOptions extends TargetOptions {
  @Option(valuePath, 'The date to work on, in ISO 8601. One with an offset is moved to UTC first.')
  path: Path = Path.root;

  @Option(
    types.choice(OPERATIONS),
    '`DaysBetween` counts calendar days from the date to the one at `valuePath`. ' +
      '`CombineDateTime` gives the date the time of day of the one at `valuePath`. ' +
      '`ConvertToTimeZone` gives the local time of an instant, and `ConvertFromTimeZone` the instant of a local time; ' +
      'a time that ends in `Z` or an offset is an instant already, and stays that instant, unless `CombineDateTime` wrote it. ' +
      '`Floor` gives the start of the interval that holds the date, such as its quarter of an hour.',
  )
  operation: (typeof OPERATIONS)[number] = 'Now';

  @Option(
    types.freeValue,
    'The amount to add, or the IANA time zone. For `Format`, a .NET pattern such as `yyyy-MM-dd HH:mm`. ' +
      'For `Floor`, a duration that divides a day, such as `00:15:00` or `1.00:00:00`.',
  )
  value?: Json;

  @Option(
    optionalValuePath,
    'Where to read the amount, the time zone, the interval or the second date. Wins over `value`, except for `Format`.',
  )
  valuePath?: Path;

  @Option(
    types.choice(ON_AMBIGUOUS),
    'For `ConvertFromTimeZone`: which instant to take for a local time that occurs twice, when the clocks go back.',
    { hostOnly: true },
  )
  onAmbiguous: OnAmbiguous = 'Fail';

  @Option(
    timeZoneName,
    'For `Floor`: the IANA time zone by whose clocks the intervals begin, so that a day may have 23 or 25 hours. ' +
      'The date must then have `Z` or an offset, and the result is in UTC.',
    { hostOnly: true },
  )
  timeZone?: TimeZone;
}

/** Where `CombineDateTime` has written. As in OctoMesh its result ends in `Z`, even if it is a local time. */
class CombinedDates {
  private readonly paths = new Set<string>();

  note({ operation, path, targetPath }: DateTimeOptions): void {
    const isCombined = operation === 'CombineDateTime' || (operation.startsWith('Add') && this.has(path));
    this.paths[isCombined ? 'add' : 'delete'](JSON.stringify(targetPath.steps));
  }

  has(path: Path): boolean {
    return this.paths.has(JSON.stringify(path.steps));
  }
}

type Scope = NodeScope<DateTimeOptions>;
type Reader<T> = (context: DataContext) => T;

@PipelineNode({
  type: 'DateTime@1',
  summary:
    'Computes with dates, formats them and moves them between time zones. Dates are precise to 100 ns.',
  options: DateTimeOptions,
})
export class DateTimeNode implements Transformation<DateTimeOptions> {
  compile(options: DateTimeOptions, scope: Scope): Step {
    const { operation, path } = options;
    if (options.timeZone && operation !== 'Floor')
      scope.error('Only Floor takes timeZone. The conversions take their zone in value', 'timeZone');
    const compute = compileOperation(options, scope);
    const write = writerFor(options, scope);
    scope.ofPipeline(CombinedDates).note(options);

    return needingDocument((context) => {
      const result = compute(context);
      if (result === undefined) {
        const source = describeJson(context.read(path));
        throw new DataError(
          'OUT_OF_RANGE',
          `${operation} on ${source} at '${path.text}' gives no date from the year 1 to 9999`,
        );
      }
      write(context, result instanceof DateTime ? result.toString() : result);
    });
  }
}

/** The result is undefined if it is out of range. */
function compileOperation(options: DateTimeOptions, scope: Scope): Reader<DateTime | Json | undefined> {
  const { path } = options;
  const source: Reader<DateTime> = (context) => requireAs(codecs.DateTime, context, path);
  const adding = (unitSeconds: number): Reader<DateTime | undefined> => {
    const amount = operand(options, scope, codecs.Double, (number) => number);
    return (context) => added(source(context), amount(context), unitSeconds);
  };
  const zoneOperand = (): Reader<TimeZone> =>
    operand(options, scope, codecs.String, (name) => TimeZone.named(name));

  switch (options.operation) {
    case 'Now':
      return () => DateTime.now();
    case 'StartOfDay':
    case 'ExtractDate':
      return (context) => midnight(source(context), 0);
    case 'StartOfMonth':
      return (context) => {
        const date = source(context);
        return midnight(date, date.calendar.getUTCDate() - 1);
      };
    case 'AddDays':
      return adding(SECONDS_PER_DAY);
    case 'AddHours':
      return adding(3600);
    case 'AddMinutes':
      return adding(60);
    case 'AddSeconds':
      return adding(1);
    case 'ExtractTime':
      return (context) => clockText(source(context).secondOfDay);
    case 'Format': {
      if (!options.value) throw new Error('Format needs a pattern in value');
      const format = fromLiteral(options, scope, codecs.String, compileDatePattern);
      return (context) => format(source(context));
    }
    case 'DaysBetween': {
      const other = secondDate(options);
      return (context) => JsonNumber.integer(other(context).days - source(context).days);
    }
    case 'CombineDateTime': {
      const time = secondDate(options);
      return (context) => combined(source(context), time(context));
    }
    case 'FromUnixTimeMilliseconds':
      return (context) => DateTime.fromUnixMilliseconds(Number(requireAs(codecs.Int64, context, path)));
    case 'ConvertToTimeZone': {
      const zone = zoneOperand();
      return (context) => zone(context).clockAt(source(context));
    }
    case 'ConvertFromTimeZone': {
      const zone = zoneOperand();
      scope.noteForDotnet(
        'A .NET adapter takes the earlier instant of a repeated time, and ignores a Z or an offset in the date',
        'operation',
      );
      const isClock = scope.ofPipeline(CombinedDates).has(path);
      return (context) => {
        const date = source(context);
        if (date.kind !== '' && !isClock) return DateTime.at(date.seconds, date.ticks, 'Z');
        return zone(context).instantOf(
          DateTime.at(date.seconds, date.ticks, '')!,
          options.onAmbiguous,
          AMBIGUITY_REMEDY,
        );
      };
    }
    case 'Floor': {
      const { timeZone } = options;
      const interval = operand(options, scope, codecs.TimeSpan, intervalTicks);
      scope.noteForDotnet('A .NET adapter has no Floor', 'operation');
      return (context) => {
        const date = source(context);
        if (!timeZone) return floored(date, interval(context));
        if (date.kind === '') throw wrongType(path, context.read(path), 'a date with Z or an offset');
        return flooredIn(timeZone, date, interval(context));
      };
    }
  }
}

function operand<T, Result>(
  options: DateTimeOptions,
  scope: Scope,
  codec: Codec<T>,
  convert: (value: T) => Result,
): Reader<Result> {
  const { valuePath: path } = options;
  if (path) return (context) => convert(requireAs(codec, context, path));
  if (options.value === undefined) throw new Error(`${options.operation} needs a value or a valuePath`);
  const literal = fromLiteral(options, scope, codec, convert);
  return () => literal;
}

/** A bad literal refuses the pipeline, so the undefined that it gives here is never used. */
function fromLiteral<T, Result>(
  options: DateTimeOptions,
  scope: Scope,
  codec: Codec<T>,
  convert: (value: T) => Result,
): Result {
  const literal = literalAs(codec, scope, options, 'value');
  return (literal === undefined ? undefined : atOption(scope, 'value', () => convert(literal)))!;
}

function secondDate({ operation, valuePath: path }: DateTimeOptions): Reader<DateTime> {
  if (!path) throw new Error(`${operation} needs a valuePath`);
  return (context) => requireAs(codecs.DateTime, context, path);
}

function intervalTicks(span: string): number {
  const ticks = ticksIn(span);
  if (ticks > 0 && TICKS_PER_DAY % ticks === 0) return ticks;
  throw new DataError(
    'OUT_OF_RANGE',
    `Floor needs an interval that divides a day, such as 00:15:00, not ${span}`,
  );
}

function midnight(date: DateTime, daysEarlier: number): DateTime | undefined {
  return DateTime.at((date.days - daysEarlier) * SECONDS_PER_DAY, 0, date.kind);
}

/** The whole units and the fraction are scaled apart, as in .NET, which keeps every tick. */
function added(date: DateTime, amount: number, unitSeconds: number): DateTime | undefined {
  const whole = Math.trunc(amount);
  const ticks = Math.trunc((amount - whole) * (unitSeconds * TICKS_PER_SECOND));
  return DateTime.at(date.seconds + whole * unitSeconds, date.ticks + ticks, date.kind);
}

function combined(date: DateTime, time: DateTime): DateTime | undefined {
  const ticks = time.ticks - (time.ticks % TICKS_PER_MILLISECOND);
  return DateTime.at(date.days * SECONDS_PER_DAY + time.secondOfDay, ticks, 'Z');
}
