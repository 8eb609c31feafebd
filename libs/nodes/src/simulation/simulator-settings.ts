import { type Json, Option, types } from '@dataflow-host/pipeline';
import { IsPositive, Max, Min } from 'class-validator';
import { codecs, type DateTime } from '../values';

const date = types.scalarType({ kind: 'text' }, (text) => {
  const parsed = codecs.DateTime.fromText(text);
  if (parsed) return parsed;
  throw new Error(`'${text}' is not ${codecs.DateTime.expected}`);
});

/** In seconds. */
const isoDuration = types.scalarType({ kind: 'text' }, (text) => {
  const match = /^P(?=.*\d)(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?$/.exec(text);
  if (!match) throw new Error(`'${text}' is not a duration such as PT15M or P1D`);
  const [, days = 0, hours = 0, minutes = 0, seconds = 0] = match;
  return ((+days * 24 + +hours) * 60 + +minutes) * 60 + +seconds;
});

export class SimulatorSettings {
  @Option(types.double, 'The least random number.') min = 1;
  @Option(types.double, 'The greatest random number.') max = 100;
  @Option(types.double, 'The height of a wave, or the constant.') amplitude = 1;

  @Option(types.double, 'Waves per second for a sine; as in OctoMesh, seconds per wave for a triangle.')
  @IsPositive()
  frequency = 1;

  @Option(types.integer, 'The number of words.')
  @Min(0)
  @Max(10_000)
  count = 1;

  @Option(types.text, 'The start of a metering point number.') countryCode = 'AT';

  @Option(types.integer, 'The length of a metering point number.')
  @Min(1)
  @Max(1000)
  length = 31;

  @Option(date, 'The first date. The default is now.') startDate?: DateTime;
  @Option(date, 'The last date. The default is a day from now.') endDate?: DateTime;
  @Option(types.integer, 'The number of steps from `startDate`.') index = 0;
  @Option(isoDuration, 'The length of a step, in ISO 8601. The default is `PT15M`.') stepSize?: number;
  @Option(types.choice(['H0', 'G0', 'L0']), 'A household, a business or a farm.') profile:
    'H0' | 'G0' | 'L0' = 'H0';
  @Option(types.double, 'The consumption of a day.') dailyEnergyKwh = 10;
  @Option(types.double, 'The peak power of a solar plant.') peakKwp = 5;
  @Option(types.integer, 'From 1 to 366.') dayOfYear = 172;

  @Option(types.integer, "The day's quarter of an hour.")
  @Min(0)
  @Max(95)
  slotIndex = 0;
}

/**
 * Throws for settings that allow no value. What it returns makes one value for each call, where `execution` is
 * the same object for all values of one execution of the node.
 */
export type Simulator = (settings: SimulatorSettings, locale: string) => (execution: object) => Json;
