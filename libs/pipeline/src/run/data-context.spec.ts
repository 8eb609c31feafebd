import { JsonArray } from '../document/json-array';
import type { JsonObject } from '../document/json-object';
import { parseJson } from '../document/parse-json';
import { stringifyJson } from '../document/stringify-json';
import { Path } from '../path/path';
import { TargetPath } from '../path/target-path';
import { DataContext } from './data-context';

const OUTER = '{"tag":"outer","nil":1,"key":{"x":"outer"},"cfg":{"a":1}}';

function contexts(root = '{"key":{"n":"own"},"nil":null}', shadowed?) {
  const parent = new DataContext({}, parseJson(OUTER));
  const alias = parseJson('{"full":{"n":"aliased"}}') as JsonObject;
  return { parent, child: new DataContext({}, parseJson(root), { parent, alias, shadowed }) };
}

describe('a child context', () => {
  it.each([
    ['$.key.n', 'own'],
    ['$.full.n', 'aliased'],
    ['$.tag', 'outer'],
    ['$.key.x', 'outer'],
    ['$.nil', null],
    ['$.absent', undefined],
  ])('reads %s as %s', (path, value) => expect(contexts().child.read(new Path(path))).toBe(value));

  it('reads nothing from its parent below a shadowed path', () => {
    const { child } = contexts('{"key":null}', new Path('$.key'));
    expect([child.read(new Path('$.key.x')), child.read(new Path('$.tag'))]).toEqual([undefined, 'outer']);
  });

  it.each([
    ['$..n', '["own","aliased"]'],
    ['$.tag', '[]'],
  ])('selects %s from itself and its alias only', (path, matches) => {
    expect(stringifyJson(JsonArray.of(contexts().child.select(new Path(path))))).toBe(matches);
  });

  it('copies in the ancestors of a target, and keeps the write to itself', () => {
    const { parent, child } = contexts('{}');
    child.set(new TargetPath('$.cfg.b'), true);
    expect([child.root, parent.root].map(stringifyJson)).toEqual(['{"cfg":{"a":1,"b":true}}', OUTER]);
  });

  it.each([
    ['$..key.n', '{"key":{"n":"new"}}'],
    ['$.full.n', '{"key":{"n":"own"},"full":{"n":"new"}}'],
  ])('takes in the alias only where an update of %s changes it', (path, root) => {
    const { child } = contexts('{"key":{"n":"own"}}');
    child.update(new Path(path), () => 'new');
    expect(stringifyJson(child.root)).toBe(root);
  });

  it('keeps the stem of a path into its alias across its own writes', () => {
    const { child } = contexts();
    const path = new Path('$.full[*]');
    const stem = child.stemOf(path);
    child.set(new TargetPath('$.key.m'), true);
    expect(stringifyJson(stem)).toBe('{"n":"aliased"}');
    expect(child.stemOf(path)).toBe(stem);
  });
});
