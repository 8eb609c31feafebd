import fc from 'fast-check';
import { namePattern } from './name-pattern';

it.each([
  ['*.csv', 'DAY.CSV', true],
  ['*.csv', 'day.csv.bak', false],
  ['*.csv', 'daycsv', false],
  ['day?(1)[a].csv', 'day😀(1)[a].csv', true],
  ['*-*1.csv', 'a-b-1.csv', true],
  ['*a*a*a*a*a*a*a*a*b', 'a'.repeat(255), false],
])('%s against %s is %s', (pattern, name, matches) => {
  expect(namePattern(pattern)(name)).toBe(matches);
});

it('agrees with a plain regular expression', () => {
  const text = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 6 });
  const property = fc.property(text('a', '1', '*', '?'), text('a', '1'), (pattern, name) => {
    const plain = new RegExp(`^${pattern.replaceAll('?', '.').replaceAll('*', '.*')}$`);
    expect(namePattern(pattern)(name)).toBe(plain.test(name));
  });
  fc.assert(property, { seed: 4, numRuns: 1000 });
});
