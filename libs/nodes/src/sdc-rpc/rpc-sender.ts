import { Agent, type ClientRequest, type IncomingMessage, request, type RequestOptions } from 'node:http';
import { Agent as SecureAgent } from 'node:https';
import { messageOf } from '@dataflow-host/common';
import { DataError } from '@dataflow-host/pipeline';
import { COMPRESSIONS, type ContentType } from './compression';
import type { OutgoingBatch } from './outgoing-batch';
import {
  ACCEPTS_HEADER,
  BATCH_KEY_HEADER,
  BATCH_PATH,
  COMPRESSION_HEADER,
  CONTENT_TYPE,
  DOCUMENT_TYPE,
  FRAGMENTABLE_HEADER,
  ID_HEADER,
  IN_ORDER_HEADER,
  PING_PATH,
} from './protocol';

/** How long a receiver that failed is asked only after the others. */
const REST_MS = 30_000;
/** Less than receivers keep an idle connection, so that none is closed just as a batch sets out. */
const IDLE_MS = 4000;

/** Data Collector answers 500 for a record over its limit, and names one of these on its error page. */
const OVER_LIMIT = /ObjectLengthException|OverrunException/;
const LONGEST_ERROR_PAGE = 16_384;

const REFUSALS: Readonly<Record<number, string>> = {
  403: 'refuses the RPC ID',
  410: 'is stopping',
};

export interface SenderSettings {
  readonly receivers: readonly string[];
  readonly rpcId: string;
  readonly tls?: { readonly ca?: Buffer };
  readonly pingTimeoutMs: number;
  readonly warn: (message: string) => void;
}

export class RefusedAsTooLargeError extends DataError {
  constructor(receiver: string) {
    super('RECORD_TOO_LARGE', `The record is larger than the receiver ${receiver} takes`);
  }
}

/** The HTTP client of an SDC RPC destination. Batches take turns over the receivers. */
export class RpcSender {
  private readonly agent: Agent;
  private readonly failedAt = new Map<string, number>();
  /** The receivers whose answer to their last batch said that they take `DOCUMENT_TYPE`. */
  private readonly takeDocuments = new Set<string>();
  private queue: readonly string[];

  constructor(private readonly settings: SenderSettings) {
    this.queue = settings.receivers;
    const options = { keepAlive: true, timeout: IDLE_MS };
    this.agent = settings.tls ? new SecureAgent({ ...options, ...settings.tls }) : new Agent(options);
  }

  get nextContentType(): ContentType {
    return this.contentTypeFor(this.queue[0]!);
  }

  /**
   * Resolves when one receiver has committed the batch, and rejects when each has failed once.
   * @param onQueued Called before that, if the receiver says that no later batch can overtake this one.
   */
  async send(batch: OutgoingBatch, signal: AbortSignal, onQueued?: () => void): Promise<void> {
    const failures: string[] = [];
    for (const receiver of this.inOrder()) {
      const contentType = this.contentTypeFor(receiver);
      const post = (type: ContentType) => this.post(receiver, batch, type, signal, onQueued).catch(messageOf);
      let status = await post(contentType);
      // Another program may have taken the receiver's place.
      if (status === 400 && contentType === DOCUMENT_TYPE) status = await post(CONTENT_TYPE);
      if (status === 413) throw new RefusedAsTooLargeError(receiver);
      if (status === 200) {
        this.failedAt.delete(receiver);
        if (failures.length > 0) this.settings.warn(`${receiver} took a batch after ${failures.join('; ')}`);
        return;
      }
      signal.throwIfAborted();
      this.failedAt.set(receiver, performance.now());
      const fault =
        typeof status === 'string' ? `failed: ${status}` : (REFUSALS[status] ?? `answers ${status}`);
      failures.push(`${receiver} ${fault}`);
    }
    // Sorted, so that the same outage reads the same at every try and is logged once.
    throw new Error(failures.sort().join('; '));
  }

  close(): void {
    this.agent.destroy();
  }

  private contentTypeFor(receiver: string): ContentType {
    return this.takeDocuments.has(receiver) ? DOCUMENT_TYPE : CONTENT_TYPE;
  }

  private inOrder(): string[] {
    const isResting = (receiver: string): number =>
      Number(performance.now() - (this.failedAt.get(receiver) ?? -Infinity) < REST_MS);
    const order = this.queue.toSorted((a, b) => isResting(a) - isResting(b));
    this.queue = [...order.slice(1), order[0]!];
    return order;
  }

  /** A slow pipeline is no failure, so the batch has no time limit while its receiver shows that it is alive. */
  private async post(
    receiver: string,
    batch: OutgoingBatch,
    contentType: ContentType,
    signal: AbortSignal,
    onQueued?: () => void,
  ): Promise<number> {
    const headers = {
      [ID_HEADER]: this.settings.rpcId,
      'Content-Type': contentType,
      [BATCH_KEY_HEADER]: batch.key,
      [FRAGMENTABLE_HEADER]: 'true',
      ...(batch.isCompressed && { [COMPRESSION_HEADER]: COMPRESSIONS[contentType].name }),
      ...(onQueued && { [IN_ORDER_HEADER]: 'true' }),
    };
    signal.throwIfAborted();
    const body = batch.bodyAs(contentType);
    const posting = this.request(receiver, { method: 'POST', path: BATCH_PATH, headers, signal })
      .on('information', () => onQueued?.())
      .on('response', ({ headers }) => this.noteOffer(receiver, headers[ACCEPTS_HEADER.toLowerCase()]));
    const pinging = setInterval(() => this.ping(receiver, posting), this.settings.pingTimeoutMs);
    try {
      return await statusOf(posting.end(body));
    } finally {
      clearInterval(pinging);
      // A refusal can come before all is sent.
      posting.destroy();
    }
  }

  /** Ends `posting` unless the receiver answers in time. */
  private ping(receiver: string, posting: ClientRequest): void {
    const { pingTimeoutMs } = this.settings;
    const ping = this.request(receiver, { path: PING_PATH, signal: AbortSignal.timeout(pingTimeoutMs) });
    statusOf(ping.end()).catch(() =>
      posting.destroy(new Error(`no answer to a ping within ${pingTimeoutMs / 1000} s`)),
    );
  }

  private noteOffer(receiver: string, accepted: unknown): void {
    if (accepted === DOCUMENT_TYPE) this.takeDocuments.add(receiver);
    else this.takeDocuments.delete(receiver);
  }

  private request(receiver: string, options: RequestOptions): ClientRequest {
    return request(`${this.settings.tls ? 'https' : 'http'}://${receiver}`, {
      ...options,
      agent: this.agent,
    });
  }
}

function statusOf(sent: ClientRequest): Promise<number> {
  return new Promise((resolve, reject) => {
    sent.on('error', reject).on('response', (response: IncomingMessage) => {
      let page = '';
      response
        .on('data', (chunk: Buffer) => (page += page.length < LONGEST_ERROR_PAGE ? chunk.toString() : ''))
        .on('close', () =>
          resolve(response.statusCode === 500 && OVER_LIMIT.test(page) ? 413 : response.statusCode!),
        );
    });
  });
}
