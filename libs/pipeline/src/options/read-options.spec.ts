import { Min } from 'class-validator';
import fc from 'fast-check';
import { parseYaml } from '../yaml/parse-yaml';
import { formatProblem, Problems } from '../yaml/problems';
import * as types from './option-types';
import { Option } from './option.decorator';
import { readOptions, readValue } from './read-options';

function scalar(type, text) {
  const problems = new Problems();
  const value = readValue(type, parseYaml(JSON.stringify([text]), 'f', problems)['items'][0], 'x', {
    problems,
  });
  return { value, said: problems.all.map(({ severity }) => severity).join() };
}
const seeded = { seed: 3, numRuns: 100 };
const color = types.choice(['Red', 'DarkBlue'], { aliases: { Navy: 'DarkBlue' } });
const byName = { ...types, color };

describe('option types', () => {
  it.each([
    ['integer', ['1_000', '+1000', '0x3E8', '0b1111101000', '16:40', ' 1000 '], 1000],
    ['integer', ['-0', '00'], 0],
    ['double', ['.5', '0.50', '5e-1', '+.5'], 0.5],
    ['boolean', ['TRUE', 'y', 'Yes', 'on'], true],
    ['boolean', ['False', 'N', 'no', 'OFF'], false],
    ['duration', ['00:01', '0:1:0', '0.00:01:00.000'], 60_000],
    ['duration', ['00:00:00.0005'], 0.5],
    ['color', ['darkblue', 'NAVY', '1'], 'DarkBlue'],
    ['rtId', ['00000000000000000000E001'], '00000000000000000000e001'],
  ])('%s reads %j', (type, texts, value) => {
    for (const text of texts) expect(scalar(byName[type], text)).toEqual({ value, said: '' });
  });

  it.each([
    ['integer', ['1.0', '1e3', '08', '', '0x', '1,000', '9007199254740993', '--1']],
    ['double', ['1,5', '', '1e', 'NaN', '0x10']],
    ['boolean', ['1', 't', '']],
    ['duration', ['10s', '24:00:00', '00:60', '1.5', '-00:01', '']],
    ['color', ['dark_blue', 'dark-blue', '2', '']],
    ['rtId', ['abc', 'g'.repeat(24)]],
  ])('%s refuses %j', (type, texts) => {
    for (const text of texts) expect(scalar(byName[type], text)).toEqual({ value: undefined, said: 'error' });
  });

  it('warns of octal numbers and of durations in days', () => {
    expect(scalar(types.integer, '010')).toEqual({ value: 8, said: 'warning' });
    expect(scalar(types.duration, '10')).toEqual({ value: 864_000_000, said: 'warning' });
  });

  it('reads any whole number in any base', () => {
    const base = fc.constantFrom(['', 10], ['0x', 16], ['0', 8], ['0b', 2]);
    fc.assert(
      fc.property(fc.maxSafeInteger(), base, (number, [prefix, radix]) => {
        const text = `${number < 0 ? '-' : ''}${prefix}${Math.abs(number).toString(radix)}`;
        expect(scalar(types.integer, text).value).toBe(number);
      }),
      seeded,
    );
  });

  it('reads any finite double', () => {
    const finite = fc.double({ noNaN: true, noDefaultInfinity: true });
    fc.assert(
      fc.property(finite, (number) => scalar(types.double, `${number}`).value === number),
      seeded,
    );
  });

  it('reads any duration', () => {
    fc.assert(
      fc.property(fc.nat(9999), fc.nat(86_399_999), (days, rest) => {
        const text = `${days}.${new Date(rest).toISOString().slice(11, -1)}`;
        expect(scalar(types.duration, text).value).toBe(days * 86_400_000 + rest);
      }),
      seeded,
    );
  });

  it('reads a member in any letter case', () => {
    fc.assert(
      fc.property(fc.mixedCase(fc.constant('DarkBlue')), (text) => scalar(color, text).value === 'DarkBlue'),
      seeded,
    );
  });

  it('gives a real number or an error for any text', () => {
    const text = fc.string({ unit: fc.constantFrom(...'0019.:-+_exb '), maxLength: 8 });
    fc.assert(
      fc.property(fc.constantFrom(types.integer, types.double, types.duration), text, (type, written) => {
        const { value, said } = scalar(type, written);
        expect(Number.isFinite(value)).toBe(said !== 'error');
      }),
      { ...seeded, numRuns: 600 },
    );
  });
});

class Sample {
  @Option(types.text, '', { required: true }) name: string;
  @Option(types.integer, '') @Min(0) count = 5;
  @Option(types.listOf(color), '') colors?: string[];
  @Option(types.boolean, '', { hostOnly: true }) isLocal?: boolean;
}

describe('readOptions', () => {
  function read(text, isLenient = false) {
    const problems = new Problems();
    const options = readOptions(Sample, parseYaml(text, 'f', problems), { problems, isLenient });
    return { options: { ...options }, problems: problems.all.map(formatProblem) };
  }

  it('keeps defaults, and takes null as zero where there is one', () => {
    expect(read('name: 007')).toEqual({ options: { name: '007', count: 5 }, problems: [] });
    expect(read('name: a\ncount:\ncolors:').options).toEqual({ name: 'a', count: 0 });
  });

  it('reports all problems, each once and at its place', () => {
    expect(read('Name: a\ncount: -1\ncolors: [Red, Rad]\nisLocal: on\nelse: 1').problems).toEqual([
      "f:1:1: error: Unknown option 'Name'. Did you mean 'name'?",
      "f:2:8: error: The option 'count' must not be less than 0",
      "f:3:15: error: Item 2: 'Rad' is not one of Red, DarkBlue. Did you mean 'Red'?",
      "f:4:1: note: A .NET adapter does not know the option 'isLocal'",
      "f:5:1: error: Unknown option 'else'. The options here are name, count, colors, isLocal.",
    ]);
  });

  it('tells a missing option from an unreadable one', () => {
    expect(read('name:').problems).toEqual(["f:1:6: error: The option 'name' is required"]);
    expect(read('name: {$.a}').problems).toEqual([expect.stringContaining('needs quotes')]);
  });

  it('takes any letter case and unknown keys when lenient', () => {
    expect(read('NAME: a\nother: 1\nCount: -1', true)).toEqual({
      options: { name: 'a', count: -1 },
      problems: ["f:3:8: error: The option 'count' must not be less than 0"],
    });
  });
});
