import { randomUUID } from 'node:crypto';

export interface VhostOptions {
  defaultQueueType?: 'classic' | 'quorum';
  /** Connect with the rights of an OctoMesh adapter: no default exchange, nothing named `octo::method::`. */
  restrictedUser?: boolean;
}

const ALL_RIGHTS = { configure: '.*', write: '.*', read: '.*' };
const NO_METHODS = '^(?!.*octo::method::).*$';
const ADAPTER_RIGHTS = {
  configure: NO_METHODS,
  write: '^(?!amq\\.default$)(?!.*octo::method::).+$',
  read: NO_METHODS,
};

/** RabbitMQ's HTTP API, as guest. It lists topology and message counts. For statistics, such as `nodes`, use `ctl`. */
export class Management {
  constructor(readonly url: string) {}

  /** `path` is what follows `/api/`. */
  async request<T = any>(method: string, path: string, body?: object): Promise<T> {
    const response = await fetch(`${this.url}/api/${path}`, {
      method,
      // A connection that is kept open may be closed by the broker just as it is used again.
      headers: {
        connection: 'close',
        authorization: `Basic ${btoa('guest:guest')}`,
        'content-type': 'application/json',
      },
      body: body && JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`${method} /api/${path} gave ${response.status}: ${text}`);
    return text ? JSON.parse(text) : (undefined as T);
  }

  /** Lists what the vhost of an AMQP URL holds. */
  list(kind: 'queues' | 'exchanges' | 'bindings', amqpUrl: string): Promise<any[]> {
    return this.request('GET', `${kind}/${new URL(amqpUrl).pathname.slice(1) || '%2F'}`);
  }

  /** Creates an empty vhost and returns its AMQP URL. */
  async newVhost(
    brokerUrl: string,
    { defaultQueueType, restrictedUser }: VhostOptions = {},
  ): Promise<string> {
    const name = `test-${randomUUID().slice(0, 8)}`;
    const url = new URL(`/${name}`, brokerUrl);
    await this.request('PUT', `vhosts/${name}`, { default_queue_type: defaultQueueType });
    await this.request('PUT', `permissions/${name}/guest`, ALL_RIGHTS);
    if (restrictedUser) {
      url.username = name;
      url.password = randomUUID();
      await this.request('PUT', `users/${name}`, { password: url.password, tags: '' });
      await this.request('PUT', `permissions/${name}/${name}`, ADAPTER_RIGHTS);
    }
    return url.href;
  }
}
