import { buf as crc32c } from 'crc-32/crc32c.js';
import { compress, uncompress } from 'snappyjs';
import { BatchTooLargeError } from './protocol';

// Snappy's framing format: chunks of a type byte, three bytes of length, and content.
const STREAM_START = Buffer.from('\xff\x06\x00\x00sNaPpY', 'latin1');
const COMPRESSED = 0x00;
const STORED = 0x01;
const FIRST_SKIPPABLE = 0x80;
const HEAD_BYTES = 4;
const CHECKSUM_BYTES = 4;
const BLOCK_BYTES = 65_536;

export function compressFramed(data: Buffer): Buffer {
  const parts: Buffer[] = [STREAM_START];
  for (let start = 0; start < data.length; start += BLOCK_BYTES) {
    const block = data.subarray(start, start + BLOCK_BYTES);
    const packed = compress(block);
    const content = packed.length < block.length ? packed : block;
    const head = Buffer.alloc(HEAD_BYTES + CHECKSUM_BYTES);
    head[0] = content === block ? STORED : COMPRESSED;
    head.writeUIntLE(CHECKSUM_BYTES + content.length, 1, 3);
    head.writeUInt32LE(checksumOf(block), HEAD_BYTES);
    parts.push(head, content);
  }
  return Buffer.concat(parts);
}

export function uncompressFramed(stream: Buffer, limitBytes: number): Buffer {
  if (!STREAM_START.equals(stream.subarray(0, STREAM_START.length)))
    refuse('does not begin as framed Snappy');
  const blocks: Buffer[] = [];
  let size = 0;
  for (let at = 0; at < stream.length;) {
    const type = stream[at]!;
    const start = at + HEAD_BYTES;
    at = start > stream.length ? Infinity : start + stream.readUIntLE(at + 1, 3);
    if (at > stream.length) refuse('ends within a chunk');
    if (type >= FIRST_SKIPPABLE) continue;
    if (type > STORED || at - start < CHECKSUM_BYTES) refuse('has a chunk of an unknown kind');

    const content = stream.subarray(start + CHECKSUM_BYTES, at);
    const block = type === STORED ? content : uncompressBlock(content);
    if ((size += block.length) > limitBytes) throw new BatchTooLargeError(limitBytes);
    if (checksumOf(block) !== stream.readUInt32LE(start)) refuse('has a wrong checksum');
    if (block.length > 0) blocks.push(block);
  }
  return Buffer.concat(blocks, size);
}

/** snappyjs reads a literal's length as signed, and a negative one makes it loop for ever. */
function uncompressBlock(block: Buffer): Buffer {
  let at = block.findIndex((byte) => byte < 0x80) + 1;
  while (at < block.length) {
    const tag = block[at++]!;
    const [kind, size] = [tag & 3, tag >> 2];
    if (kind !== 0) at += kind === 3 ? 4 : kind;
    else if (size < 60) at += size + 1;
    else at += size - 59 + block.readUIntLE(at, size - 59) + 1;
  }
  if (at !== block.length) refuse('has a damaged block');
  return uncompress(block, BLOCK_BYTES);
}

function checksumOf(block: Buffer): number {
  const crc = crc32c(block);
  return (((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0;
}

function refuse(fault: string): never {
  throw new Error(`The compressed body ${fault}`);
}
