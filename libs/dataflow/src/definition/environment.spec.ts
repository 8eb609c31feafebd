import { memberOf, parseYaml, Problems, textOf } from '@dataflow-host/pipeline';
import fc from 'fast-check';
import { expandEnvironment } from './environment';

function expand(text, environment: object = { A: 'a', EMPTY: '' }) {
  const problems = new Problems();
  const yaml = expandEnvironment(parseYaml(JSON.stringify({ v: text }), 'f', problems), {
    environment: environment as any,
    problems,
  });
  return problems.all[0]?.message ?? textOf(memberOf(yaml, 'v'));
}
const awkward = fc.string({
  unit: fc.constantFrom('$', '{', '}', '${A}', '$&', ':-', 'a', '\n', '"', ': ', '#'),
});
const seeded = { seed: 3, numRuns: 150 };

describe('expandEnvironment', () => {
  it.each([
    ['${A}/${A:-x}', 'a/a'],
    ['${B:-x:-y}', 'x:-y'],
    ['${EMPTY}', ''],
    ['${EMPTY:-x}', 'x'],
    ['${B:-}', ''],
    ['$A $$ $${A}', '$A $$ ${A}'],
  ])('turns %s into %p', (text, expanded) => expect(expand(text)).toBe(expanded));

  it.each(['B', 'toString'])('refuses the unset %s', (name) => {
    expect(expand(`\${${name}}`)).toBe(`The environment variable ${name} is not set and has no default`);
  });

  it.each(['${A', '${}', '${A-x}', '${A:x}', '${1}', '${A:-${B}}'])('refuses %s', (text) => {
    expect(expand(text)).toMatch(/^Write a variable as/);
  });

  it('takes a value as it stands', () => {
    fc.assert(
      fc.property(awkward, (value) => expand('<${V}>', { V: value }) === `<${value}>`),
      seeded,
    );
  });

  it('can escape any text', () => {
    fc.assert(
      fc.property(awkward, (text) => expand(text.replaceAll('${', () => '$${')) === text),
      seeded,
    );
  });
});
