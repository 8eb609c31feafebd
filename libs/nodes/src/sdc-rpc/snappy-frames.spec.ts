import fc from 'fast-check';
import { BatchTooLargeError } from './protocol';
import { compressFramed, uncompressFramed } from './snappy-frames';

const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const START = 'ff060000 734e61507059';
// CRC-32C of "123456789" is the check value e3069283, which the format's mask turns into c78ab0e5.
const DIGITS = 'e5b08ac7 313233343536373839';

describe('framed Snappy', () => {
  it('writes the stream identifier, and a stored chunk with its masked checksum', () => {
    expect(compressFramed(Buffer.from('123456789'))).toEqual(hex(`${START} 010d0000 ${DIGITS}`));
  });

  it('passes over padding, skippable chunks and a repeated identifier', () => {
    const stream = hex(`${START} fe020000 0000 010d0000 ${DIGITS} 80010000 ff ${START}`);
    expect(uncompressFramed(stream, 100).toString()).toBe('123456789');
  });

  it.each([
    ['a bare block', '09 20 313233343536373839', /does not begin/],
    ['a wrong checksum', `${START} 01050000 00000000 31`, /checksum/],
    ['a cut chunk', `${START} 010d0000 e5b0`, /ends within/],
    ['a reserved chunk', `${START} 02040000 00000000`, /unknown kind/],
    ['a literal of negative length', `${START} 000c0000 00000000 01 fc faffffff 0000`, /damaged/],
  ])('refuses %s', (_, stream, message) => {
    expect(() => uncompressFramed(hex(stream), 100)).toThrow(message);
  });

  it('stops at the limit', () => {
    const stream = compressFramed(Buffer.alloc(1_000_000));
    expect(stream.length).toBeLessThan(50_000);
    expect(() => uncompressFramed(stream, 999_999)).toThrow(BatchTooLargeError);
  });

  it('reads back what it wrote, and gives no other data when a byte is damaged', () => {
    const bytes = fc.uint8Array({ minLength: 1, maxLength: 400, size: 'max' });
    const property = fc.property(bytes, fc.integer({ min: 1, max: 400 }), fc.nat(), (part, times, place) => {
      const data = Buffer.concat(Array(times).fill(part));
      const stream = compressFramed(data);
      expect(uncompressFramed(stream, data.length).equals(data)).toBe(true);
      stream[place % stream.length] ^= 0x55;
      let read = data;
      try {
        read = uncompressFramed(stream, data.length);
      } catch {
        // Refusing is right.
      }
      expect(read.equals(data)).toBe(true);
    });
    fc.assert(property, { seed: 4, numRuns: 60 });
  });
});
