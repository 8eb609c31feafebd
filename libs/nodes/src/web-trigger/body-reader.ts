import type { IncomingMessage } from 'node:http';
import { Logger } from '@nestjs/common';
import { HttpRefusal } from './http-refusal';

/** Requests wait in memory for their turn, so slow pipelines must be able to turn more away. */
const MOST_BYTES_IN_HAND = 64 * 1024 * 1024;
/** What a request holds besides its body. */
const BYTES_PER_REQUEST = 16 * 1024;
/** An upload that brings less than this in one interval has stalled, and must give its room back. */
const LEAST_BYTES_PER_INTERVAL = 1024;
const STALL_INTERVAL_SECONDS = 10;

/** Reads request bodies within a limit for each, and one for all that are in use. */
export class BodyReader {
  private bytesInHand = 0;

  constructor(private readonly maxBytes: number) {}

  /** The body counts until `use` has ended, even if the client has hung up by then. */
  async withBody(request: IncomingMessage, use: (body: Buffer) => Promise<void>): Promise<void> {
    const { 'content-length': length, 'content-encoding': encoding = 'identity' } = request.headers;
    if (Number(length) > this.maxBytes) throw this.tooLarge();
    if (encoding !== 'identity') throw new HttpRefusal(415, 'Send the body without a Content-Encoding');
    if (request.readableEnded)
      throw new Error('Another handler has read the body. Mount WebRoutes before it.');

    let held = 0;
    const hold = (bytes: number): HttpRefusal | undefined => {
      held += bytes;
      this.bytesInHand += bytes;
      if (held - BYTES_PER_REQUEST > this.maxBytes) return this.tooLarge();
      if (this.bytesInHand - held < MOST_BYTES_IN_HAND) return undefined;
      return new HttpRefusal(503, 'Too many requests are waiting', { 'retry-after': '1' });
    };
    try {
      const refusal = hold(BYTES_PER_REQUEST);
      if (refusal) throw refusal;
      await use(await read(request, hold));
    } finally {
      this.bytesInHand -= held;
    }
  }

  private tooLarge(): HttpRefusal {
    return new HttpRefusal(413, `The body is over the limit of ${this.maxBytes} bytes (--max-message-bytes)`);
  }
}

function read(request: IncomingMessage, hold: (bytes: number) => HttpRefusal | undefined): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let bytesInInterval = 0;
    // The rest flows on unread, so that a client that is still sending gets to see the answer.
    const refuse = (refusal: HttpRefusal): void => {
      clearInterval(watchdog);
      request.off('data', take);
      chunks.length = 0;
      reject(refusal);
    };
    const take = (chunk: Buffer): void => {
      bytesInInterval += chunk.length;
      const refusal = hold(chunk.length);
      if (refusal) refuse(refusal);
      else chunks.push(chunk);
    };
    const checkProgress = (): void => {
      if (bytesInInterval < LEAST_BYTES_PER_INTERVAL && !request.complete) refuse(stalled(request));
      bytesInInterval = 0;
    };
    // Sockets are read before the check, in case it was this process that stood still.
    const watchdog = setInterval(() => setImmediate(checkProgress), STALL_INTERVAL_SECONDS * 1000);
    request
      .on('data', take)
      .on('end', () => {
        clearInterval(watchdog);
        resolve(chunks.length === 1 ? chunks[0]! : Buffer.concat(chunks));
      })
      .on('error', () => refuse(new HttpRefusal(400, 'The request broke off')));
  });
}

function stalled({ socket }: IncomingMessage): HttpRefusal {
  const reason = `less than ${LEAST_BYTES_PER_INTERVAL} bytes arrived in ${STALL_INTERVAL_SECONDS} s`;
  new Logger('Host').warn(`Dropped an upload from ${socket.remoteAddress}: ${reason}`);
  return new HttpRefusal(408, `The upload has stalled: ${reason}`, { connection: 'close' });
}
