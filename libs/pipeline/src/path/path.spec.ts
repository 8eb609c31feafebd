import fc from 'fast-check';
import { parseJson } from '../document/parse-json';
import { fromPlain, toPlain } from '../document/plain-json';
import { stringifyJson } from '../document/stringify-json';
import { DataError } from '../errors';
import { Path } from './path';
import { TargetPath } from './target-path';

const SETTINGS = { seed: 1, numRuns: 1000 };

const name = fc.constantFrom('a', 'b', 'length', 'ü-1');
const { document } = fc.letrec<any>((tie) => ({
  document: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(null, true, 1, 2, '1', 'x'),
    fc.array(tie('document'), { maxLength: 4 }),
    fc.dictionary(name, tie('document'), { noNullPrototype: true }),
  ),
}));

const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
const members = (value) => (typeof value === 'object' && value !== null ? Object.values<any>(value) : []);
const items = (value) => (Array.isArray(value) ? value : []);
const member = (value, key) => (isObject(value) && key in value ? [value[key]] : []);
const item = (value, index) => (items(value).at(index) === undefined ? [] : [value.at(index)]);
const descendants = (value) => [value, ...members(value).flatMap(descendants)];
const index = fc.integer({ min: -3, max: 3 });

/** The text of a step, and what it selects from a plain value. */
const step = fc.oneof(
  name.map((key) => [`.${key}`, (value) => member(value, key)]),
  name.map((key) => [`['${key}']`, (value) => member(value, key)]),
  name.map((key) => [`..${key}`, (value) => descendants(value).flatMap((inner) => member(inner, key))]),
  index.map((i) => [`[${i}]`, (value) => item(value, i)]),
  fc.tuple(index, index).map(([i, j]) => [`[${i},${j}]`, (value) => [...item(value, i), ...item(value, j)]]),
  fc.tuple(index, index).map(([i, j]) => [`[${i}:${j}]`, (value) => items(value).slice(i, j)]),
  fc.constantFrom<any>(
    ['[*]', members],
    ['..[*]', (value) => descendants(value).flatMap(members)],
    ['[::2]', (value) => items(value).filter((_, i) => i % 2 === 0)],
    ["[?(@ == '1')]", (value) => members(value).filter((each) => each === '1')],
    ['[?(@.a=="x")]', (value) => members(value).filter((each) => each?.a === 'x')],
    ['[?(@.a == 1)]', (value) => members(value).filter((each) => each?.a === 1)],
    [
      "[?(@.a == 2 && @.b != 'x')]",
      (value) => members(value).filter((each) => each?.a === 2 && each.b !== 'x'),
    ],
  ),
);

describe('Path', () => {
  it('selects what its steps select from plain values', () => {
    fc.assert(
      fc.property(document, fc.array(step, { maxLength: 3 }), (plain, steps) => {
        const path = new Path(`$${steps.map(([text]) => text).join('')}`);
        const expected = steps.reduce(
          (values, [, select]) => values.flatMap((value) => select(value)),
          [plain],
        );
        const root = fromPlain(plain);
        expect(path.all(root).map(toPlain)).toEqual(expected);
        expect(path.first(root)).toBe(path.all(root)[0]);

        const changed = new Set();
        expect(path.update(root, (match) => (changed.add(match), match))).toBe(root);
        expect(changed).toEqual(new Set(path.all(root)));
      }),
      { ...SETTINGS, numRuns: 1500 },
    );
  });

  it('reads any text, or refuses it with a position', () => {
    fc.assert(
      fc.property(fc.string({ unit: fc.constantFrom(...'$.[]*\'"?()@=a1-:, ') }), (text) => {
        try {
          new Path(text).all(parseJson('{"a":[1,{"a":"a"}]}'));
        } catch (error) {
          expect(error.message).toMatch(/^Malformed path .*\(position \d+\)$/);
        }
      }),
      SETTINGS,
    );
  });

  it.each([
    ['$[?(@.n > 1)].n', '2.50,1e1'],
    ['$[?(@.n >= 1 && @.n < 10)].n', '1.0,2.50'],
    ['$[-2:].n', '2.50,1e1'],
    ['$[2,0].n', '1e1,1.0'],
  ])('keeps number text through %s', (text, matches) => {
    expect(new Path(text).all(parseJson('[{"n":1.0},{"n":2.50},{"n":1e1}]')).map(stringifyJson).join()).toBe(
      matches,
    );
  });

  it.each([
    ['@ < 1', '[null,"",false,[],[0],"a",0,"0.5",-1]', '0,"0.5",-1'],
    ['@ >= 0', '[null," ",true,0.0]', '0.0'],
    ["@ < '2026-02'", '["2026-01-31","2026-03-01",null,5]', '"2026-01-31"'],
    ['@ == 1', '[1.0,"1",true,[1]]', '1.0'],
    ['@ != null', '[null,0,""]', '0,""'],
    ['@ == 9007199254740993', '[9007199254740992,9007199254740993]', '9007199254740993'],
    ['@ < -9007199254740992', '[-9007199254740992,-9007199254740993]', '-9007199254740993'],
    ['@ == 0', '[null,"",false,0]', '0'],
    ['@ == false', '[null,0,false]', 'false'],
    ['@ + 1 < 9', '[null,"",false,[],"7",7,"8"]', '"7",7'],
    ['@.a * 2 == 0', '[{},{"a":null},{"a":""},{"a":0}]', '{"a":0}'],
    ['@.a - @.b == @.b * 1', '[{},{"a":null,"b":null},{"a":2,"b":1}]', '{"a":2,"b":1}'],
    ['-@ <= 0', '[null,false,1]', '1'],
    ['(@ & 4) == 0', '[null,3,4]', '3'],
    ["@ + 'x' == 'nullx'", '[null,"null"]', '"null"'],
    ['@ % 2 == 1', '[9007199254740992,9007199254740993]', '9007199254740993'],
    ['@ / 2 > 1', '[9007199254740993]', '9007199254740993'],
    ['@ == 1e18', '[1000000000000000000,1000000000000000001]', '1000000000000000000'],
  ])('compares only like with like, and exactly, in %s', (filter, items, matches) => {
    expect(new Path(`$[?(${filter})]`).all(parseJson(items)).map(stringifyJson).join()).toBe(matches);
  });

  it('takes a dot before a bracket', () =>
    expect(new Path('$.x[*].[*]').all(parseJson('{"x":[[1],[2,3]]}')).map(stringifyJson)).toEqual([
      '1',
      '2',
      '3',
    ]));

  it.each([
    '$.',
    '$..',
    '$[',
    "$['a",
    '$[a]',
    '$[0]a',
    '$[?(@.a = 1)]',
    '$[?(@.a == b)]',
    "$[?(@.a.match('x'))]",
  ])('refuses %s', (text) => {
    expect(() => new Path(text)).toThrow('Malformed path');
  });

  it.each([
    "@.a-b == 'x'",
    "@.a-b != 'y'",
    "@.a-b.startsWith('x')",
    '@.größe.2nd > 1',
    "@['größe'].2nd > 1",
    "@['n-1'] == 7",
    '@.n - 1 == 4',
    '@.n-@.id == 4',
  ])('reads the names in the filter %s as in a path', (filter) => {
    const items = '[{"id":1,"a-b":"x","größe":{"2nd":2},"n":5,"n-1":7},{"id":2,"a-b":"y","n":9}]';
    expect(new Path(`$[?(${filter})].id`).all(parseJson(items)).map(({ text }) => text)).toEqual(['1']);
  });

  it.each([
    ['@.a =~ /^x.*$/i', "no regular expression ('=~'): call startsWith"],
    ["@.a =~ 'x'", "no regular expression ('=~')"],
    ['@.n-1 > 3', "write ['n-1'] for a name, or .n - 1 to subtract"],
    ['@.a > 1 and (@.b > 1)', "'and' is no operator"],
    ['@.a == öl', "write 'öl' in quotes for text, or @.öl for a member"],
  ])('says how to mend the filter %s', (filter, advice) => {
    expect(() => new Path(`$[?(${filter})]`)).toThrow(advice);
  });

  it('names the match in which a change fails', () => {
    const change = (match) => {
      if (match === 'bad') throw new DataError('CODE', 'No good');
      return match;
    };
    expect(() => new Path('$..b').update(parseJson('{"a":[{"b":1},{"b":"bad"}]}'), change)).toThrow(
      'No good (in $.a[1].b)',
    );
  });
});

describe('TargetPath', () => {
  it('writes what is then read there, and leaves the original as it was', () => {
    const steps = fc.array(
      fc.oneof(
        name.map((key) => `.${key}`),
        fc.nat(4).map((i) => `[${i}]`),
      ),
      { maxLength: 3 },
    );
    fc.assert(
      fc.property(document, steps, (plain, parts) => {
        const path = new TargetPath(`$${parts.join('')}`);
        const root = fromPlain(plain);
        let written;
        try {
          written = path.set(root, 'new');
        } catch (error) {
          expect([error.code, path.first(root)]).toEqual(['BAD_TARGET', undefined]);
          return;
        }
        expect(path.first(written)).toBe('new');
        expect(toPlain(root)).toEqual(plain);
      }),
      SETTINGS,
    );
  });

  it.each(['$[*]', '$..a', '$[-1]', '$[1000001]'])('refuses %s', (text) => {
    expect(() => new TargetPath(text)).toThrow('takes only names and indexes');
  });
});
