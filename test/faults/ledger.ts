import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort, LOOPBACK, onCleanUp } from '../support';

export interface Entry {
  replica: string;
  /** The value that the pipeline posted. */
  value: any;
  /** On the `performance.now()` clock. */
  at: number;
}

/** A web server that pipelines report their runs to. It outlives every host, and shares no code with them. */
export class Ledger {
  private readonly books = new Map<string, Entry[]>();

  constructor(private readonly port: number) {}

  /** A node that enters the document in a book, and then waits `holdMs` for the answer. */
  node(book: string, replica: string, holdMs = 0) {
    return { type: 'ToWebhook@1', uri: `http://${LOOPBACK}:${this.port}/${book}/${replica}/${holdMs}` };
  }

  entries(book: string): Entry[] {
    if (!this.books.has(book)) this.books.set(book, []);
    return this.books.get(book)!;
  }

  /** The `n` of each entry. */
  numbers(book: string): number[] {
    return this.entries(book).map(({ value }) => value.n);
  }
}

export async function startLedger(): Promise<Ledger> {
  const port = await freePort();
  const ledger = new Ledger(port);
  // Closing an idle connection could fail the request that is about to use it.
  const server = createServer({ keepAliveTimeout: 3_600_000 }, (request, response) => {
    const [, book, replica, holdMs] = request.url!.split('/');
    json(request).then(
      async (value) => {
        ledger.entries(book!).push({ replica: replica!, value, at: performance.now() });
        if (Number(holdMs) > 0) await sleep(Number(holdMs));
        response.writeHead(204).end();
      },
      // Its sender was killed.
      () => response.destroy(),
    );
  });
  await once(server.listen(port, LOOPBACK), 'listening');
  onCleanUp(() => server.close().closeAllConnections());
  return ledger;
}

/** Compares the messages that should have run with those that did. */
export function audit<Id>(expected: Id[], ran: Id[]): { lost: Id[]; duplicates: Id[] } {
  const seen = new Set<Id>();
  const duplicates = ran.filter((id) => seen.has(id) || !seen.add(id));
  return { lost: expected.filter((id) => !seen.has(id)), duplicates };
}

export const FLAWLESS = { lost: [], duplicates: [] };
