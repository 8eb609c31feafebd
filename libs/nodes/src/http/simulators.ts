import { randomInt } from 'node:crypto';
import { type Json, JsonNumber, Option, types } from '@dataflow-host/pipeline';
import { IsPositive, Max, Min } from 'class-validator';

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
}

const WORDS = 'lorem ipsum dolor sit amet consectetur adipiscing elit sed tempor labore magna aliqua'.split(
  ' ',
);

const seconds = (): number => performance.now() / 1000;

/** Each throws for settings that allow no value. */
export const SIMULATORS = {
  'Math.IntRandom': ({ min, max }) => {
    const [least, most] = [Math.ceil(min), Math.floor(max)];
    if (least > most) throw new Error(`there is no whole number from ${min} to ${max}`);
    return () => JsonNumber.integer(least + Math.floor(Math.random() * (most - least + 1)));
  },
  'Math.DoubleRandom':
    ({ min, max }) =>
    () =>
      JsonNumber.double(min + Math.random() * (max - min)),
  'Math.Sinus':
    ({ amplitude, frequency }) =>
    () =>
      JsonNumber.double(amplitude * Math.sin(2 * Math.PI * frequency * seconds())),
  'Math.Triangle':
    ({ amplitude, frequency: period }) =>
    () =>
      JsonNumber.double(amplitude * (1 - 4 * Math.abs(((seconds() / period) % 1) - 0.5))),
  'Math.Constant':
    ({ amplitude }) =>
    () =>
      JsonNumber.shortest(amplitude),
  'Text.Lorem.Word':
    ({ count }) =>
    () =>
      Array.from({ length: count }, () => WORDS[randomInt(WORDS.length)]).join(' '),
} satisfies Record<string, (settings: SimulatorSettings) => () => Json>;

export type SimulatorKey = keyof typeof SIMULATORS;
