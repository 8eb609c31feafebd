import { type Host, type RabbitMq, spawnHost, startProxy, type TcpProxy } from '../support';
import type { Ledger } from './ledger';

/** A host that reaches each broker node through a proxy of its own, and can be replaced. */
export class Member {
  host!: Host;

  private constructor(
    readonly name: string,
    readonly proxies: TcpProxy[],
    private readonly args: string[],
  ) {}

  static async start(name: string, nodes: RabbitMq[], vhostUrl: string, args: string[]): Promise<Member> {
    const proxies = await Promise.all(nodes.map(({ port }) => startProxy(port)));
    const urls = proxies.map((proxy) => proxy.through(vhostUrl));
    const member = new Member(name, proxies, ['run', ...args, '--broker', urls.join()]);
    await member.respawn();
    return member;
  }

  /** With a new state folder, as a new pod has. */
  async respawn(): Promise<void> {
    this.host = await spawnHost(this.args);
  }
}

export interface Fleet {
  readonly nodes: RabbitMq[];
  readonly vhostUrl: string;
  readonly ledger: Ledger;
  /** Sends the traffic. It is never killed, so that each command has someone to answer to. */
  readonly gateway: Member;
  readonly replicas: Member[];
}
