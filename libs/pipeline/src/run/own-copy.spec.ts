import fc from 'fast-check';
import type { Json } from '../document/json';
import { parseJson } from '../document/parse-json';
import { stringifyJson } from '../document/stringify-json';
import { Path } from '../path/path';
import { TargetPath } from '../path/target-path';
import { DataContext } from './data-context';
import type { Run } from './run';

it.each<[string, (context: DataContext) => unknown]>([
  ['root', (context) => context.root],
  ['read', (context) => context.read(Path.root)],
  ['select', (context) => context.select(Path.root)[0]],
  ['view', (context) => context.view()],
  ['stemOf', (context) => context.stemOf(new Path('$.*'))],
])('a document that %s has given out is not changed by later writes', (_, look) => {
  const input = parseJson('{"a":"0"}');
  const context = new DataContext({} as Run, input);
  context.set(new TargetPath('$.a'), '1');
  context.set(new TargetPath('$.b'), '2');
  const seen = look(context) as typeof input;
  context.set(new TargetPath('$.a'), '3');
  context.set(new TargetPath('$.c'), '4');
  expect([input, seen, context.root].map(stringifyJson)).toEqual([
    '{"a":"0"}',
    '{"a":"1","b":"2"}',
    '{"a":"3","b":"2","c":"4"}',
  ]);
});

it('writes in place give what copies give, and change nothing that was read', () => {
  const path = fc.constantFrom(
    '$',
    '$.a',
    '$.b',
    '$.a.x',
    '$.a.y',
    '$.b.x',
    '$.a.x.z',
    '$.list[0].x',
    '$.list[0]',
  );
  const step = fc.tuple(fc.constantFrom('set', 'set', 'set', 'read', 'select', 'copy'), path, path);
  const property = fc.property(fc.array(step, { maxLength: 30, size: 'max' }), (steps) => {
    let model = parseJson('{"a":{"x":null},"list":[{}]}');
    const context = new DataContext({} as Run, model);
    const seen: [Json, string][] = [[model, stringifyJson(model)]];
    const note = (value: Json = null) => (seen.push([value, stringifyJson(value)]), value);
    for (const [index, [action, one, other]] of steps.entries()) {
      const target = new TargetPath(one);
      if (action === 'read') note(context.read(target));
      else if (action === 'select') context.select(new Path(`${one}.*`)).forEach((match) => note(match));
      else {
        const fresh = index % 3 ? null : `${index}`;
        const value = action === 'copy' ? note(context.read(new Path(other))) : fresh;
        try {
          model = target.set(model, parseJson(stringifyJson(value)));
        } catch (error) {
          expect(() => context.set(target, value)).toThrow(error.message);
          continue;
        }
        context.set(target, value);
      }
    }
    expect(stringifyJson(context.root)).toBe(stringifyJson(model));
    expect(seen.map(([value]) => stringifyJson(value))).toEqual(seen.map(([, text]) => text));
  });
  fc.assert(property, { seed: 5, numRuns: 1000 });
});
