import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { onCleanUp } from './clean-up';
import { freePort, LOOPBACK } from './ports';

/** A TCP proxy on loopback that fails as networks do. */
export class TcpProxy {
  private readonly sockets = new Set<Socket>();
  private readonly server = createServer({ noDelay: true }, (client) => this.forward(client));
  private frozen = false;

  constructor(
    readonly port: number,
    private readonly targetPort: number,
  ) {}

  get connections(): number {
    return this.sockets.size / 2;
  }

  /** The same URL, through this proxy. */
  through(url: string): string {
    return Object.assign(new URL(url), { port: this.port }).href;
  }

  /** Resets every open connection. New ones are accepted. */
  cut(): void {
    for (const socket of this.sockets) socket.resetAndDestroy();
  }

  /** Passes nothing on until `thaw`, for new connections too, and closes none. */
  freeze(): void {
    this.frozen = true;
    for (const socket of this.sockets) socket.pause();
  }

  thaw(): void {
    this.frozen = false;
    for (const socket of this.sockets) socket.resume();
  }

  /** Cuts, and refuses connections until `open`. */
  async close(): Promise<void> {
    if (!this.server.listening) return;
    const closed = once(this.server.close(), 'close');
    this.cut();
    await closed;
  }

  async open(): Promise<void> {
    await once(this.server.listen(this.port, LOOPBACK), 'listening');
  }

  private forward(client: Socket): void {
    const target = connect({ port: this.targetPort, host: LOOPBACK, noDelay: true });
    this.relay(client, target);
    this.relay(target, client);
  }

  // Not pipe(), which would resume a frozen socket on 'drain'.
  private relay(from: Socket, to: Socket): void {
    this.sockets.add(from);
    from.on('data', (data) => to.write(data) || from.pause());
    to.on('drain', () => this.frozen || from.resume());
    from.on('end', () => to.end());
    from.on('error', () => to.destroy());
    from.on('close', () => this.sockets.delete(from));
    if (this.frozen) from.pause();
  }
}

/** Starts a proxy to a loopback port, given as a number or in a URL. */
export async function startProxy(target: number | string): Promise<TcpProxy> {
  const proxy = new TcpProxy(
    await freePort(),
    typeof target === 'number' ? target : Number(new URL(target).port),
  );
  await proxy.open();
  onCleanUp(() => proxy.close());
  return proxy;
}
