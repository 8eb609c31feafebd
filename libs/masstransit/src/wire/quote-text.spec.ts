import fc from 'fast-check';
import { withQuotedText } from './quote-text';

const expectSameAsStringify = (before, text, after) =>
  expect(withQuotedText(before, text, after).equals(Buffer.from(before + JSON.stringify(text) + after))).toBe(
    true,
  );

describe('withQuotedText', () => {
  it('gives the bytes that JSON.stringify gives', () => {
    const text = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: 'binary-ascii' }), fc.json());
    fc.assert(fc.property(text, text, text, expectSameAsStringify), { seed: 1, numRuns: 500 });
  });

  it.each(['\u0001', '"', '€', '😀'])('has room for any length of %j', (char) => {
    for (const length of [65_535, 131_069, 131_072, 300_000])
      expectSameAsStringify('', char.repeat(length), '}');
  });

  it('leaves earlier results alone', () => {
    const first = withQuotedText('', 'a', '');
    withQuotedText('', 'b', '');
    expect(first.toString()).toBe('"a"');
  });
});
