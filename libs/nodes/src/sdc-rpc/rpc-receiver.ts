import { codeOf, HandBackError, ignore, messageOf } from '@dataflow-host/common';
import { Slots } from '@dataflow-host/dataflow';
import { once } from 'node:events';
import {
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  type Server,
  type ServerResponse,
} from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import { finished } from 'node:stream/promises';
import { readUpTo } from '../shared/read-up-to';
import { secretMatcher } from '../shared/secret-matcher';
import { COMPRESSIONS, type ContentType } from './compression';
import {
  ACCEPTS_HEADER,
  BATCH_KEY_HEADER,
  BATCH_PATH,
  BatchTooLargeError,
  COMPRESSION_HEADER,
  CONTENT_TYPE,
  DOCUMENT_TYPE,
  ID_HEADER,
  IN_ORDER_HEADER,
  PING_HEADER,
  PING_PATH,
  UnreadableDocumentError,
} from './protocol';

/** How long a sender may fall silent within its request. */
const SILENCE_MS = 30_000;
const WARNING_INTERVAL_MS = 60_000;

export interface IncomingBatch {
  /** Decompressed. */
  readonly body: Buffer;
  readonly isDocument: boolean;
  /** From a sender of ours. */
  readonly key?: string;
}

export interface ReceiverSettings {
  readonly rpcId: string;
  readonly tls?: { readonly cert?: Buffer; readonly key?: Buffer };
  /** For a body as it arrives, and again once it is decompressed. */
  readonly limitBytes: number;
  /** Further batches wait unread, which holds their senders back and bounds memory. */
  readonly mostAtOnce: number;
  readonly takesDocuments: boolean;
  /** Resolves when the batch is committed. It calls `onQueued` once no later batch can overtake it. */
  readonly take: (batch: IncomingBatch, onQueued: () => void) => Promise<void>;
  readonly warn: (message: string) => void;
}

type Answer = readonly [status: number, text?: string];

const STOPPING: Answer = [410, 'The receiver is stopping'];

/** The HTTP server of an SDC RPC origin. */
export class RpcReceiver {
  private readonly server: Server;
  private readonly underWay = new Set<Promise<unknown>>();
  private readonly slots: Slots;
  private readonly isRpcId: (offered: string) => boolean;
  private readonly lastWarnings = new Map<number, number>();

  private isClosing = false;

  constructor(private readonly settings: ReceiverSettings) {
    this.slots = new Slots(settings.mostAtOnce);
    this.isRpcId = secretMatcher(settings.rpcId);
    // A batch may wait for its turn and its pipeline for any time; only silence ends a request.
    const options = { requestTimeout: 0, headersTimeout: SILENCE_MS, keepAlive: true };
    this.server = settings.tls ? createSecureServer({ ...options, ...settings.tls }) : createServer(options);
    this.server.setTimeout(SILENCE_MS).on('request', (request: IncomingMessage, response: ServerResponse) => {
      const serving: Promise<unknown> = this.serve(request, response).then(() =>
        this.underWay.delete(serving),
      );
      this.underWay.add(serving);
    });
  }

  async listen(port: number, address: string): Promise<void> {
    await once(this.server.listen(port, address), 'listening');
  }

  /** Listens until the batches in hand are answered, since their senders ask meanwhile whether it is alive. */
  async close(): Promise<void> {
    this.isClosing = true;
    await Promise.all(this.underWay);
    const closed = once(this.server.close(), 'close');
    this.server.closeAllConnections();
    await closed;
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [status, text] = this.answerAtOnce(request) ?? (await this.receive(request, response));
    if (status === 200 && this.settings.takesDocuments) response.setHeader(ACCEPTS_HEADER, DOCUMENT_TYPE);
    if (status === 200) response.setHeader(PING_HEADER, 'ping');
    else if (status !== STOPPING[0])
      this.warn(status, `Refused a request from ${request.socket.remoteAddress}: ${text}`);
    response.writeHead(status, { 'Content-Type': 'text/plain; charset=utf-8' }).end(text);
    await finished(response).catch(ignore);
  }

  /** In the order in which Data Collector decides. */
  private answerAtOnce({ method, url = '', headers }: IncomingMessage): Answer | undefined {
    const [path] = url.split('?', 1);
    if (path === PING_PATH && method === 'GET') return [200];
    if (path !== BATCH_PATH) return [404, `Batches go to ${BATCH_PATH}`];
    if (method !== 'GET' && method !== 'POST') return [405, 'Batches are sent with POST'];
    if (this.isClosing) return STOPPING;
    const type = contentTypeIn(headers);
    const isKnown = type === CONTENT_TYPE || (type === DOCUMENT_TYPE && this.settings.takesDocuments);
    if (method === 'POST' && !isKnown) {
      return [400, `The content type must be ${CONTENT_TYPE}`];
    }
    const offered = String(headers[ID_HEADER.toLowerCase()] ?? '');
    if (!this.isRpcId(offered)) return [403, 'The RPC ID is wrong'];
    if (method === 'GET') return [200];
    const compression = headers[COMPRESSION_HEADER.toLowerCase()];
    const { name } = COMPRESSIONS[type];
    if (compression !== undefined && compression !== name) return [415, `The only compression is ${name}`];
    const { limitBytes } = this.settings;
    if (Number(headers['content-length']) > limitBytes)
      return [413, new BatchTooLargeError(limitBytes).message];
    return undefined;
  }

  private async receive(request: IncomingMessage, response: ServerResponse): Promise<Answer> {
    const { limitBytes, take } = this.settings;
    const { socket, headers } = request;
    socket.setTimeout(0);
    await this.slots.acquire();
    try {
      socket.setTimeout(SILENCE_MS);
      if (this.isClosing) return STOPPING;
      const body = await readBody(request, limitBytes);
      socket.setTimeout(0);
      const type = contentTypeIn(headers);
      const plain = headers[COMPRESSION_HEADER.toLowerCase()]
        ? COMPRESSIONS[type].uncompress(body, limitBytes)
        : body;
      const key = headers[BATCH_KEY_HEADER.toLowerCase()] as string | undefined;
      await take(
        { body: plain, isDocument: type === DOCUMENT_TYPE, key },
        () => headers[IN_ORDER_HEADER.toLowerCase()] && response.writeProcessing(),
      );
      return [200];
    } catch (error) {
      if (error instanceof HandBackError) return STOPPING;
      if (error instanceof UnreadableDocumentError) return [400, error.message];
      const isTooLarge = error instanceof BatchTooLargeError || codeOf(error) === 'OUT_OF_MEMORY';
      return [isTooLarge ? 413 : 500, messageOf(error)];
    } finally {
      this.slots.release();
    }
  }

  /** A sender keeps trying, and must not flood the log. */
  private warn(status: number, message: string): void {
    const now = performance.now();
    if (now - (this.lastWarnings.get(status) ?? -Infinity) < WARNING_INTERVAL_MS) return;
    this.lastWarnings.set(status, now);
    this.settings.warn(message);
  }
}

/** `answerAtOnce` refuses any other. */
const contentTypeIn = (headers: IncomingHttpHeaders) => headers['content-type']?.toLowerCase() as ContentType;

async function readBody(request: IncomingMessage, limitBytes: number): Promise<Buffer> {
  const body = await readUpTo(limitBytes, request.iterator({ destroyOnReturn: false }));
  if (body) return body;
  // The sender may not look at the answer before it has sent all.
  request.resume();
  throw new BatchTooLargeError(limitBytes);
}
