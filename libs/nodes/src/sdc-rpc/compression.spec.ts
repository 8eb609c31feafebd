import { COMPRESSIONS } from './compression';
import { BatchTooLargeError } from './protocol';

describe.each(Object.values(COMPRESSIONS))('$name', ({ compress, uncompress }) => {
  const plain = Buffer.from('{"site":"Süd"},'.repeat(20_000));

  it('gives back a batch of just the limit, and refuses a byte more', () => {
    const packed = compress(plain);
    expect(packed.length).toBeLessThan(plain.length / 10);
    expect(uncompress(packed, plain.length).equals(plain)).toBe(true);
    expect(() => uncompress(packed, plain.length - 1)).toThrow(BatchTooLargeError);
  });

  it('refuses a batch that was cut short', () => {
    expect(() => uncompress(compress(plain).subarray(0, -3), plain.length)).toThrow();
  });
});
