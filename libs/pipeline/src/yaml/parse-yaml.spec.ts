import fc from 'fast-check';
import { stringify } from 'yaml';
import { stringifyJson } from '../document/stringify-json';
import { didYouMean } from '../suggestions';
import { parseEmbeddedYaml, parseYaml } from './parse-yaml';
import { formatProblem, Problems } from './problems';
import { memberOf, yamlToJson } from './yaml-tree';

function read(text, scalars: 'typed' | 'text' = 'typed') {
  const problems = new Problems();
  const tree = parseYaml(text, 'f', problems);
  return {
    tree,
    json: tree && stringifyJson(yamlToJson(tree, scalars)),
    problems: problems.all.map(formatProblem),
  };
}
const seeded = { seed: 3, numRuns: 150 };

describe('parseYaml', () => {
  it.each([
    ['[000123, 1e5, 1.10, yes, "1", True]', '["000123",1e5,1.10,"yes","1",true]'],
    ['[~, null, NULL, "null", !!str null, {a}]', '[null,null,null,"null","null",{"a":null}]'],
    ['{ 2: b, 1: a, __proto__: c, null: d }', '{"2":"b","1":"a","__proto__":"c","null":"d"}'],
    ['[&a x, &b [*a], &a y, *b, *a]', '["x",["x"],"y",["x"],"y"]'],
    ['---\na: 1\n...\n---\n# nothing\n', '{"a":1}'],
  ])('reads %p', (text, json) => expect(read(text)).toMatchObject({ json, problems: [] }));

  it('lets the last of a repeated key win, and warns', () => {
    expect(read('- type: A\n  type: B')).toMatchObject({
      json: '[{"type":"B"}]',
      problems: [expect.stringMatching(/^f:2:3: warning: 'type' is repeated.*line 1.*begins with '- '/)],
    });
  });

  it.each([
    ['a:\n\tb: 1', 'f:2:1', 'Indent with blanks'],
    ['a: Total: 5', 'f:1:4', 'in quotes'],
    ['a: {$.b} items', 'f:1:10', 'in quotes'],
    ['a: "C:\\data"', 'f:1:7', 'single quotes'],
    ['a: "open\nb: 1\nc: 2\n', 'f:1:4', 'Missing closing'],
    ['a: !important thing', 'f:1:15', 'as a tag'],
    ['a: *.csv', 'f:1:4', 'in quotes'],
    ['a:\n\u00a0\u00a0b: 1', 'f:2:1', 'no-break space'],
    ['a: 1\nb:\u00a02\nc: 3', 'f:2:1', 'no-break space'],
    ['- type:\u00a0A', 'f:1:3', 'no-break space'],
    ['```yaml\na: 1\n```', 'f:1:1', 'Markdown'],
    ['a: \\n  - b: 1', 'f:1:4', 'where line breaks belong'],
    ['a: 1\n---\nb: 2', 'f:2:1', 'a second begins here'],
    ['# only this', 'f:1:1', 'nothing here'],
    ['&a [*a]', 'f:1:', 'deeper than the limit'],
  ])('refuses %p at %s', (text, place, words) => {
    expect(read(text)).toEqual({ problems: [expect.stringMatching(`^${place}.* error: .*${words}`)] });
  });

  it('refuses a long text that aliases repeat beyond the limit', () => {
    const problems = new Problems();
    parseYaml(`[&long ${'x'.repeat(100_000)}${', *long'.repeat(200)}]`, 'a.yaml', problems);
    expect(() => problems.throwIfErrors()).toThrow('limit of 16000000 characters');
  });

  it('refuses aliases that multiply, and nesting without end', () => {
    const levels = Array.from({ length: 30 }, (_, i) => `- &a${i + 1} [*a${i}, *a${i}]`);
    expect(read(['- &a0 x', ...levels].join('\n')).problems).toEqual([
      expect.stringContaining('limit of 100000'),
    ]);
    expect(read('['.repeat(300) + ']'.repeat(300)).problems).toEqual([
      expect.stringContaining('limit of 200'),
    ]);
  });

  it('reads back any value, whatever the line ends', () => {
    fc.assert(
      fc.property(
        fc.array(fc.jsonValue({ maxDepth: 3 })),
        fc.constantFrom('\n', '\r\n', '\r'),
        (value, lineEnd) => {
          expect(JSON.parse(read(stringify(value).replaceAll('\n', lineEnd)).json)).toEqual(value);
        },
      ),
      seeded,
    );
  });

  it('gives a tree or an error for any text', () => {
    const pieces = fc.constantFrom(
      ...'a,: ,- ,\n,  ,[,],{,},",\',&a ,*a,|,>,#,!,? ,---,\t,%'.split(','),
      ',',
    );
    fc.assert(
      fc.property(fc.string({ unit: pieces, maxLength: 15 }), (text) => {
        const { tree, problems } = read(text);
        expect(problems.some((problem) => /^f:[1-9]\d*:[1-9]\d*: error/.test(problem))).toBe(!tree);
      }),
      { ...seeded, numRuns: 1000 },
    );
  });
});

describe('parseEmbeddedYaml', () => {
  it('gives places in the outer file, in any block style and indentation', () => {
    const layout = [
      fc.constantFrom('|', '|-', '>-', '> # note'),
      fc.integer({ min: 1, max: 9 }),
      fc.nat(3),
      fc.constantFrom('\n', '\r\n'),
    ] as const;
    fc.assert(
      fc.property(...layout, (style, indent, blankLines, lineEnd) => {
        const inner = ['a:', ...Array(blankLines).fill(''), '  x: ä😀', 'b:', '  c: here'];
        const lines = [`v: ${style}`, ...inner.map((line) => line && ' '.repeat(indent) + line)];
        const embedded = parseEmbeddedYaml(
          memberOf(read(lines.join(lineEnd)).tree, 'v') as any,
          new Problems(),
        );
        expect(memberOf(memberOf(embedded, 'b'), 'c').place).toEqual({
          file: 'f',
          line: lines.length,
          column: indent + 6,
        });
      }),
      seeded,
    );
  });
});

describe('didYouMean', () => {
  const words = ['If', 'For', 'Logger', 'targetPath', 'iterationPath'];
  it.each([
    ['targetpath', 'targetPath'],
    ['iteration_path', 'iterationPath'],
    ['taregtPath', 'targetPath'],
    ['Log', 'Logger'],
  ])('takes %s for %s', (typed, meant) => expect(didYouMean(typed, words)).toBe(` Did you mean '${meant}'?`));

  it.each(['else', 'x', 'Filter', ''])('has nothing for %p', (typed) =>
    expect(didYouMean(typed, words)).toBe(''),
  );
});

it.each([
  '*SEKRET',
  '!SEKRET',
  '!a!SEKRET',
  '|SEKRET',
  '>SEKRET',
  '"\\uSEKRET"',
  '"a"SEKRET',
  ']SEKRET',
  '@SEKRET',
])('does not repeat the password %s in its message', (password) => {
  const problems = new Problems();
  parseYaml(`password: ${password}\n`, 'f', problems);
  expect(problems.all).toMatchObject([{ message: expect.not.stringContaining('SEK') }]);
});
