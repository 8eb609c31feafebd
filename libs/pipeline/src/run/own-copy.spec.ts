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
