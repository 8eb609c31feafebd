import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { freePort, LOOPBACK, onCleanUp } from '../../support';

const REQUEST_ID = /"requestId": ?"([0-9a-f-]{36})"/g;
const LONGEST_MATCH = 51;

/**
 * Times commands on the sender's connection, and so in the same way for every contender.
 *
 * A sender that keeps N commands in flight sends its next one as soon as it has dealt with a reply. The time from
 * a request to the request that its reply sets free is a whole round: the broker, the receiver and all of the
 * sender's own work. The pass through this tap is included too, which brings every ratio a little closer to 1.
 */
export class LatencyTap {
  private requestTimes: number[] = [];
  /** When each answered request was sent, in the order of the replies. */
  private answeredTimes: number[] = [];
  private readonly sentAt = new Map<string, number>();
  /** Commands that the sender itself was given. */
  private readonly incoming = new Set<string>();

  /** Starts the tap, and returns the URL that leads through it. */
  async listen(brokerUrl: string): Promise<string> {
    const url = new URL(brokerUrl);
    const [brokerPort, port] = [Number(url.port), await freePort()];
    const server = createServer({ noDelay: true }, (client) => {
      const broker = connect({ port: brokerPort, host: LOOPBACK, noDelay: true });
      relay(client, broker, (id, now) => this.onSent(id, now));
      relay(broker, client, (id) => this.onReceived(id));
    });
    await once(server.listen(port, LOOPBACK), 'listening');
    onCleanUp(() => server.close());
    return Object.assign(url, { port }).href;
  }

  /** The latencies, in ms, of the batch that has just ended. */
  take({ inFlight, batch }: { inFlight: number; batch: number }): number[] {
    assert.deepEqual([this.requestTimes.length, this.answeredTimes.length], [batch, batch]);
    const latencies = this.requestTimes
      .slice(inFlight)
      .map((time, index) => time - this.answeredTimes[index]!);
    [this.requestTimes, this.answeredTimes] = [[], []];
    return latencies;
  }

  private onSent(id: string, now: number): void {
    if (this.incoming.delete(id)) return;
    this.sentAt.set(id, now);
    this.requestTimes.push(now);
  }

  private onReceived(id: string): void {
    const sentAt = this.sentAt.get(id);
    if (sentAt === undefined) this.incoming.add(id);
    else this.answeredTimes.push(sentAt);
    this.sentAt.delete(id);
  }
}

function relay(from: Socket, to: Socket, onRequestId: (id: string, now: number) => void): void {
  let tail = '';
  from.on('error', () => to.destroy()).pipe(to);
  from.on('data', (chunk) => {
    const [text, now] = [tail + chunk.toString('latin1'), performance.now()];
    let end = text.length - LONGEST_MATCH;
    for (const match of text.matchAll(REQUEST_ID)) {
      onRequestId(match[1]!, now);
      end = Math.max(end, match.index + 1);
    }
    tail = text.slice(Math.max(0, end));
  });
}
