import fc from 'fast-check';
import { indentJson } from './indent-json';

describe('indentJson', () => {
  it('lays out any JSON as JSON.stringify does', () => {
    fc.assert(
      fc.property(fc.jsonValue({ stringUnit: 'binary-ascii' }), fc.constantFrom('', '\t'), (value, space) => {
        expect(indentJson(JSON.stringify(value, null, space))).toBe(JSON.stringify(value, null, 2));
      }),
      { seed: 7 },
    );
  });

  it('keeps number text and key order', () => {
    expect(indentJson('{"2":1.0,"1":9007199254740993}')).toBe('{\n  "2": 1.0,\n  "1": 9007199254740993\n}');
  });

  it('leaves a string alone that is cut short', () => {
    expect(indentJson('["a, b: [c\\')).toBe('[\n  "a, b: [c\\');
  });
});
