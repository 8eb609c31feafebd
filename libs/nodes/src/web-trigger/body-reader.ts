import type { IncomingMessage, ServerResponse } from 'node:http';
import { HttpRefusal } from './http-answer';

/** Requests wait in memory for their turn, so slow pipelines must be able to turn more away. */
const MOST_BYTES_IN_HAND = 256 * 1024 * 1024;

/** Reads request bodies within a limit for each, and one for all that are not yet answered. */
export class BodyReader {
  private bytesInHand = 0;

  constructor(private readonly maxBytes: number) {}

  read(request: IncomingMessage, response: ServerResponse): Promise<Buffer> {
    const { 'content-length': length, 'content-encoding': encoding = 'identity' } = request.headers;
    if (Number(length) > this.maxBytes) throw this.tooLarge();
    if (encoding !== 'identity') throw new HttpRefusal(415, 'Send the body without a Content-Encoding');
    if (request.readableEnded)
      throw new Error('Another handler has read the body. Mount WebRoutes before it.');

    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let bytes = 0;
      const take = (chunk: Buffer): void => {
        const refusal = this.refusal(bytes, chunk.length);
        // The rest flows on unread, so that a client that is still sending gets to see the answer.
        if (refusal) return void (request.off('data', take), reject(refusal));
        bytes += chunk.length;
        this.bytesInHand += chunk.length;
        chunks.push(chunk);
      };
      request
        .on('data', take)
        .on('end', () => resolve(chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks)))
        .on('error', () => reject(new HttpRefusal(400, 'The request broke off')));
      response.on('close', () => {
        request.off('data', take);
        this.bytesInHand -= bytes;
      });
    });
  }

  private refusal(bytes: number, more: number): HttpRefusal | undefined {
    if (bytes + more > this.maxBytes) return this.tooLarge();
    if (this.bytesInHand - bytes < MOST_BYTES_IN_HAND) return undefined;
    return new HttpRefusal(503, 'Too many requests are waiting', { 'retry-after': '1' });
  }

  private tooLarge(): HttpRefusal {
    return new HttpRefusal(413, `The body is over the limit of ${this.maxBytes} bytes (--max-message-bytes)`);
  }
}
