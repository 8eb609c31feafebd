import { Script } from 'node:vm';
import { Run } from '@dataflow-host/pipeline';
import fc from 'fast-check';
import { GuardedRegex } from './guarded-regex';

const newRun = () => new Run({ outside: undefined });
const extract = (pattern, text, group = 0) =>
  new GuardedRegex(pattern, 'message').extract(text, group, newRun());

function isWatched(pattern, text) {
  const watchdog = jest.spyOn(Script.prototype, 'runInContext');
  new GuardedRegex(pattern, 'pipeline').test(text, newRun());
  const wasCalled = watchdog.mock.calls.length > 0;
  watchdog.mockRestore();
  return wasCalled;
}

describe('GuardedRegex', () => {
  it.each([
    [String.raw`\w+`, '-größe_1-', 'größe_1'],
    [String.raw`\d`, 'x٣', '٣'],
    [String.raw`\bt\w`, 'état té', 'té'],
    ['b$', 'ab\n', 'b'],
    [String.raw`b\z`, 'ab\n', null],
    ['.+', 'a\rb\nc', 'a\rb'],
    ['(?i)[^a]É', 'Aébé', 'bé'],
    ['a(?i:b)c', 'aBC aBc', 'aBc'],
    ['(?m)^b$', 'a\nb\nc', 'b'],
    ['(?xs) a . # comment\n b', 'a\nb', 'a\nb'],
    ['[a-z-[aeiou]]+', 'aebcd', 'bcd'],
    [String.raw`[]\w-.]+\-{`, ' ]a-.-{', ']a-.-{'],
    ['(?>a+)a', 'aaa', null],
    [String.raw`(?<x>.)(.)\1\k<x>`, 'abab abba', 'abba'],
  ])('reads %j as .NET does', (pattern, text, match) => expect(extract(pattern, text)).toBe(match));

  it('numbers named groups after the others', () => {
    expect([1, 2].map((group) => extract('(?<first>a)(b)', 'ab', group))).toEqual(['b', 'a']);
  });

  it('finds what JavaScript finds where their syntax agrees', () => {
    const { pattern } = fc.letrec<any>((tie) => ({
      pattern: fc
        .array(fc.tuple(tie('atom'), fc.constantFrom('', '', '*', '+?', '?', '{2}', '{1,2}')), {
          minLength: 1,
          maxLength: 3,
        })
        .map((parts) => parts.flat().join('')),
      atom: fc.oneof(
        { maxDepth: 2 },
        fc.constantFrom('a', 'b', '.', '[^a]', '[a-c1]', '\\d', '\\W', '\\.'),
        fc.array(tie('pattern'), { minLength: 1, maxLength: 2 }).map((branches) => `(${branches.join('|')})`),
      ),
    }));
    fc.assert(
      fc.property(pattern, fc.stringMatching(/^[abc1.]{0,6}$/), (source, text) => {
        expect(extract(source, text)).toBe(new RegExp(source).exec(text)?.[0] ?? null);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  it.each(
    [
      '(',
      ')',
      '[a',
      '[z-a]',
      '*a',
      'a**',
      'a{2,1}',
      '\\q',
      '\\2',
      '(?(a)b)',
      '\\p{IsGreek}',
      'a'.repeat(5000),
    ].map((pattern) => [pattern.slice(0, 12), pattern]),
  )('refuses %s', (_, pattern) =>
    expect(() => new GuardedRegex(pattern, 'pipeline')).toThrow('as a regular expression'),
  );

  it.each([
    String.raw`^[\w.]+@(\w+\.)+\w+$`,
    String.raw`(?i)order-(\d+)`,
    '^(red|green|blue)+$',
    String.raw`\bsum: (.*) EUR`,
  ])('needs no watchdog for %s on ordinary text', (pattern) =>
    expect(isWatched(pattern, 'x'.repeat(100))).toBe(false),
  );

  it.each([
    '^(a+)+$',
    '^(a|a)*$',
    '^(a|aa)+$',
    String.raw`^(\w+\s?)*$`,
    '^a*a*a*a*a*a*b',
    '^(a?){40}a{40}',
    '(?<=(a+)+)b',
    '(?=(a*)*b)',
    '(?i)^(a+A+)+$',
  ])('watches over %s', (pattern) => expect(isWatched(pattern, '!'.repeat(60))).toBe(true));

  it('gives up on hostile text, and soon refuses to go on with that run', () => {
    const regex = new GuardedRegex('^(a+)+$', 'pipeline');
    const hostile = `${'a'.repeat(60)}!`;
    const run = newRun();
    expect(() => regex.test(hostile, run)).toThrow('the limit of 1 s');
    expect(() => regex.extract(hostile, 0, run)).toThrow('the limit of 1 s');
    expect(() => regex.extract(hostile, 0, run)).toThrow('2 s for all searches of a run');
    expect(regex.test('a'.repeat(60), newRun())).toBe(true);
  });
});
