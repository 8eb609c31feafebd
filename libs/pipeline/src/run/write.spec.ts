import fc from 'fast-check';
import { parseJson } from '../document/parse-json';
import { fromPlain, toPlain } from '../document/plain-json';
import { stringifyJson } from '../document/stringify-json';
import { TargetPath } from '../path/target-path';
import { DataContext } from './data-context';
import { compileWriter } from './write';

const SETTINGS = { seed: 1 };

function written(
  root,
  value,
  { target = '$.t', mode = 'Overwrite', documentMode = 'Extend', kind = 'Simple' }: any,
) {
  const context = new DataContext({}, root);
  compileWriter({
    targetPath: new TargetPath(target),
    targetValueWriteMode: mode,
    documentMode,
    targetValueKind: kind,
  })(context, value);
  return context.root;
}

describe('write modes', () => {
  it('Append and Prepend keep the order of both arrays', () => {
    fc.assert(
      fc.property(fc.array(fc.nat()), fc.array(fc.nat()), (t, added) => {
        const result = (mode) => toPlain(written(fromPlain({ t }), fromPlain(added), { mode }));
        expect([result('Append'), result('Prepend')]).toEqual([
          { t: [...t, ...added] },
          { t: [...added, ...t] },
        ]);
      }),
      SETTINGS,
    );
  });

  it('Merge is shallow, and keeps the places of keys', () => {
    const object = fc.dictionary(fc.constantFrom(...'abcd'), fc.constantFrom(null, 1, { x: 1 }, { y: 2 }));
    fc.assert(
      fc.property(object, object, (existing, added) => {
        const result = written(fromPlain(existing), fromPlain(added), { mode: 'Merge', target: '$' });
        expect(stringifyJson(result)).toBe(JSON.stringify({ ...existing, ...added }));
      }),
      SETTINGS,
    );
  });

  it.each([
    ['{"t":null}', 'null', { mode: 'Append' }, '{"t":[]}'],
    ['{"t":[1]}', 'null', { mode: 'Append' }, '{"t":[1,null]}'],
    ['{}', '[1]', { kind: 'Array' }, '{"t":[[1]]}'],
    ['{}', '1', { kind: 'Array', target: '$' }, '1'],
    ['{"t":[1],"u":2}', '3', { mode: 'Append', documentMode: 'Replace' }, '{"t":[3]}'],
    ['{"u":2}', '3', { mode: 'Append', documentMode: 'Replace', target: '$' }, '[3]'],
    ['{"t":[]}', '1', { target: '$.t[2]' }, '{"t":[null,null,1]}'],
  ])('on %s write %s with %j', (root, value, options, expected) => {
    expect(stringifyJson(written(parseJson(root), parseJson(value), options))).toBe(expected);
  });

  it.each([
    ['Append', '1', 'needs an array at the target, but found the number 5'],
    ['Merge', '1', 'needs an object to write, but found the number 1'],
    ['Merge', '{}', 'needs an object at the target, but found the number 5'],
  ])('%s of %s onto a number fails', (mode, value, message) => {
    expect(() => written(parseJson('{"t":5}'), parseJson(value), { mode })).toThrow(message);
  });
});
