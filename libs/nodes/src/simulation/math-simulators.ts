import { randomInt } from 'node:crypto';
import { JsonNumber } from '@dataflow-host/pipeline';
import type { Simulator } from './simulator-settings';

const WORDS = 'lorem ipsum dolor sit amet consectetur adipiscing elit sed tempor labore magna aliqua'.split(
  ' ',
);

const seconds = (): number => performance.now() / 1000;

export const MATH_SIMULATORS = {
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
} satisfies Record<string, Simulator>;
