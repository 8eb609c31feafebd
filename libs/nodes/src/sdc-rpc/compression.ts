import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { codeOf } from '@dataflow-host/common';
import { BatchTooLargeError, CONTENT_TYPE, DOCUMENT_TYPE } from './protocol';
import { compressFramed, uncompressFramed } from './snappy-frames';

export interface Compression {
  /** What `COMPRESSION_HEADER` says. */
  readonly name: string;
  compress(plain: Buffer): Buffer;
  /** Throws `BatchTooLargeError` past the limit. */
  uncompress(body: Buffer, limitBytes: number): Buffer;
}

/** By content type. Data Collector knows only Snappy, but Node's own Brotli is quicker and packs tighter. */
export const COMPRESSIONS = {
  [CONTENT_TYPE]: { name: 'snappy', compress: compressFramed, uncompress: uncompressFramed },
  [DOCUMENT_TYPE]: { name: 'br', compress: compressBrotli, uncompress: uncompressBrotli },
} satisfies Record<string, Compression>;

export type ContentType = keyof typeof COMPRESSIONS;

function compressBrotli(plain: Buffer): Buffer {
  return brotliCompressSync(plain, {
    params: { [constants.BROTLI_PARAM_QUALITY]: constants.BROTLI_MIN_QUALITY },
  });
}

function uncompressBrotli(body: Buffer, limitBytes: number): Buffer {
  try {
    return brotliDecompressSync(body, { maxOutputLength: limitBytes });
  } catch (error) {
    throw codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? new BatchTooLargeError(limitBytes) : error;
  }
}
