import { Child, requireProgram } from '../support';
import { buildDotnet, dotnetEnvironment } from './dotnet-build';
import { JsonLines } from './json-lines';
import { DATA_FLOW, rtId, TENANT } from './names';
import type * as Messages from './peer-messages';

/** The pipeline that the peer sends as, unless told otherwise. */
export const PEER_SENDER = rtId(11);

/**
 * Drives the .NET program in ./peer. Values are JSON text. A .NET exception becomes an Error with the
 * exception's type as its `name`.
 *
 * The peer's pipelines answer with their input, unless it has `delayMs` (they wait first), `fail` (they
 * fail with that text) or `crash` (the handler throws, which ends in a Fault).
 */
export class Peer {
  readonly received: Messages.Received[] = [];
  private readonly lines: JsonLines;

  constructor(
    readonly child: Child,
    options: Messages.PeerOptions,
  ) {
    this.lines = new JsonLines(child, (line) => this.received.push(line.received));
    const defaults = { tenantId: TENANT, dataFlowRtId: DATA_FLOW, retryMs: [1000, 5000, 15_000] };
    this.lines.write({ ...defaults, instancePrefix: 'default', ...options });
  }

  ready(): Promise<void> {
    return this.lines.request('ready');
  }

  /**
   * Runs a pipeline. This waits for as long as another process holds its command queue. With `benchmark` it
   * reports nothing to `received`, and sets `handled` in its result.
   */
  listen(pipeline: string, on: Messages.Endpoint[], { benchmark = false } = {}): Promise<void> {
    return this.lines.request('listen', { pipeline, on, benchmark });
  }

  unlisten(pipeline: string): Promise<void> {
    return this.lines.request('unlisten', pipeline);
  }

  /** How many messages its pipelines have finished. */
  handled(): Promise<number> {
    return this.lines.request('handled');
  }

  receivedBy(pipeline: string): Messages.Received[] {
    return this.received.filter((received) => received.pipeline === pipeline);
  }

  /** Waits until a pipeline has received `count` messages, and returns them all. */
  async waitForReceived(pipeline: string, count = 1): Promise<Messages.Received[]> {
    await this.child.waitFor(() => this.receivedBy(pipeline).length >= count);
    return this.receivedBy(pipeline);
  }

  send(
    style: Messages.EventStyle,
    to: string,
    value: string | null,
    options?: Messages.SendOptions,
  ): Promise<void> {
    return this.lines.request('send', { from: PEER_SENDER, style, to, value, ...options });
  }

  call(
    to: string,
    value: string | null,
    options?: Messages.SendOptions & { timeoutSeconds?: number },
  ): Promise<Messages.CommandResponse> {
    return this.lines.request('call', { from: PEER_SENDER, to, value, ...options });
  }

  execute(to: string, execution?: Messages.Execution): Promise<Messages.ExecuteResponse> {
    return this.lines.request('execute', { to, ...execution });
  }

  tick(to: string): Promise<void> {
    return this.lines.request('tick', to);
  }

  load(plan: Messages.LoadPlan): Promise<Messages.LoadResult> {
    return this.lines.request('load', { from: PEER_SENDER, ...plan });
  }

  /** Ends every running load once its messages in flight are through. */
  stopLoad(): Promise<void> {
    return this.lines.request('stopLoad');
  }

  /** Consumes Shop.Contracts:OrderPlaced, and answers Shop.Contracts:GetQuote with a Quote at 2.5 apiece. */
  serveShop(queue: string): Promise<void> {
    return this.lines.request('serveShop', queue);
  }

  /** Reports each Shop.Contracts:Quote, and each fault of an OrderPlaced. */
  watchShop(queue: string): Promise<void> {
    return this.lines.request('watchShop', queue);
  }

  placeOrder(order: { orderId: string; total: number }): Promise<void> {
    return this.lines.request('placeOrder', order);
  }

  getQuote(request: { sku: string; quantity: number }): Promise<{ sku: string; total: number }> {
    return this.lines.request('getQuote', request);
  }

  /** Stops the bus in good order. */
  async stop(): Promise<void> {
    this.child.process.stdin.end();
    await this.child.exited;
  }
}

/** Gives a function that starts peers, so that a benchmark can leave the search for .NET out of its timing. */
export async function peerStarter(): Promise<(options: Messages.PeerOptions) => Promise<Peer>> {
  const [dotnet, assembly] = [await requireProgram('dotnet'), await buildDotnet('Peer')];
  return async (options) => {
    const peer = new Peer(new Child(dotnet, [assembly], { env: dotnetEnvironment() }), options);
    await peer.ready();
    return peer;
  };
}

export async function startPeer(options: Messages.PeerOptions): Promise<Peer> {
  return (await peerStarter())(options);
}
