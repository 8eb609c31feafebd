import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, LOOPBACK, onCleanUp } from '../support';
import type { Dice } from './faults';

export interface Order {
  id: string;
  customer: string;
  /** Counts the orders of its customer. */
  n: number;
}

const BOOKING_MS = 20;

/** An API that books every order it is sent, however often. It refuses some requests with 429, and fails some with 500. */
export class Erp {
  readonly booked: Order[] = [];
  lastBookedAt = 0;
  readonly answers = { 429: 0, 500: 0 };
  /** Orders that arrived while another of their customer was being booked. */
  readonly overlaps: Order[] = [];
  private readonly busyCustomers = new Set<string>();
  private isDown = false;
  // Closing an idle connection could fail the request that is about to use it.
  private readonly server = createServer({ keepAliveTimeout: 3_600_000 }, (request, response) => {
    this.answer(request, response).catch(() => response.destroy());
  });

  private constructor(
    private readonly port: number,
    private readonly dice: Dice,
  ) {}

  static async start(dice: Dice): Promise<Erp> {
    const erp = new Erp(await freePort(), dice);
    await erp.comeUp();
    onCleanUp(() => erp.server.close().closeAllConnections());
    return erp;
  }

  get url(): string {
    return `http://${LOOPBACK}:${this.port}`;
  }

  /** Answers 503 for a second, as a service that shuts down does, and then refuses connections. */
  async goDown(): Promise<void> {
    this.isDown = true;
    await sleep(1000);
    this.server.close();
  }

  async comeUp(): Promise<void> {
    this.isDown = false;
    await once(this.server.listen(this.port, LOOPBACK), 'listening');
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const order = request.method === 'POST' ? ((await json(request)) as Order) : undefined;
    const reply = (status: number, headers = {}) =>
      void response.writeHead(status, { 'content-type': 'application/json', ...headers }).end('{}');
    if (this.isDown) return reply(503, { connection: 'close' });
    const roll = this.dice.below(1000);
    const failure = roll < 12 && !order ? 500 : undefined;
    const refusal = roll < 2 ? 429 : failure;
    if (refusal) this.answers[refusal]++;
    if (refusal || !order) return reply(refusal ?? 200, refusal === 429 ? { 'retry-after': '1' } : {});

    if (this.busyCustomers.has(order.customer)) this.overlaps.push(order);
    this.busyCustomers.add(order.customer);
    this.booked.push(order);
    this.lastBookedAt = performance.now();
    await sleep(BOOKING_MS);
    this.busyCustomers.delete(order.customer);
    reply(201);
  }
}
