import { randomInt } from 'node:crypto';
import { DataError, JsonNumber } from '@dataflow-host/pipeline';
import { DateTime, SECONDS_PER_DAY } from '../values';
import type { Simulator } from './simulator-settings';

const SLOTS_PER_DAY = 96;
const MIDSUMMER = 172;

/** The weight of most quarters of an hour, then of those within inclusive ranges. */
const LOAD_PROFILES = {
  H0: weights(0.3, [0, 23, 0.15], [28, 32, 0.9], [48, 52, 0.6], [72, 80, 1.7]),
  G0: weights(0.15, [32, 72, 1.25]),
  L0: weights(0.25, [20, 28, 1.15], [64, 76, 1.15]),
};

export const ENERGY_SIMULATORS = {
  'Energy.MeteringPointNumber':
    ({ countryCode, length }) =>
    () =>
      countryCode + Array.from({ length: length - countryCode.length }, () => randomInt(10)).join(''),
  'Energy.DateTime':
    ({ startDate, endDate }) =>
    () => {
      const now = DateTime.now();
      const start = startDate ?? now;
      const span = (endDate?.seconds ?? now.seconds + SECONDS_PER_DAY) - start.seconds;
      return secondsAfter(start, Math.trunc(Math.random() * span));
    },
  'Energy.SteppedDateTime':
    ({ startDate, index, stepSize = 900 }) =>
    () =>
      secondsAfter(startDate ?? DateTime.now(), index * stepSize),
  'Energy.LoadProfile': ({ profile, slotIndex, dailyEnergyKwh }) => {
    const slots = LOAD_PROFILES[profile];
    const kWh = (dailyEnergyKwh * slots[slotIndex]!) / slots.reduce((sum, weight) => sum + weight);
    return () => JsonNumber.double(kWh);
  },
  'Energy.PvProfile': ({ peakKwp, dayOfYear, slotIndex }) => {
    const daylightHours = 12 + 4 * Math.cos((2 * Math.PI * (dayOfYear - MIDSUMMER)) / 365.25);
    const hoursFromNoon = (slotIndex - SLOTS_PER_DAY / 2) / 4;
    const isLight = Math.abs(hoursFromNoon) < daylightHours / 2;
    return () =>
      JsonNumber.double(isLight ? (peakKwp * Math.cos((Math.PI * hoursFromNoon) / daylightHours)) / 4 : 0);
  },
} satisfies Record<string, Simulator>;

function weights(usual: number, ...ranges: [first: number, last: number, weight: number][]): number[] {
  return Array.from(
    { length: SLOTS_PER_DAY },
    (_, slot) => ranges.find(([first, last]) => slot >= first && slot <= last)?.[2] ?? usual,
  );
}

function secondsAfter(start: DateTime, seconds: number): string {
  const date = DateTime.at(start.seconds + seconds, start.ticks, 'Z');
  if (!date) throw new DataError('OUT_OF_RANGE', 'The simulated date is not within the years 1 to 9999');
  return date.toString();
}
