import { messageOf } from '@dataflow-host/common';
import { ClientCredentials, type TokenError } from '@dataflow-host/octomesh';
import type { Outside, Run } from '@dataflow-host/pipeline';
import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import type { OAuthSettings } from './api.configuration';
import { HttpError, retryAfterMs } from './http-error';
import { HttpStatusError } from './http-exchange';
import type { HttpRequest } from './http-request';

/** Enough for every configuration of a host. Those that a reload has replaced drop out in time. */
const MOST_CLIENTS = 1000;

type Clients = LRUCache<string, ClientCredentials>;

/** The host's OAuth tokens. Nodes with the same settings share one, also across reloads. */
@Injectable()
export class AccessTokens {
  private readonly clients: Clients = new LRUCache({ max: MOST_CLIENTS });
  /** A pipeline test gets its tokens from its own stubs. */
  private readonly clientsOfTests = new WeakMap<Outside, Clients>();

  /** Sends `request` with a token. A server that refuses the token gets the request once more, with a new one. */
  async withToken<T>(
    run: Run,
    settings: OAuthSettings,
    request: HttpRequest,
    send: (request: HttpRequest) => Promise<T>,
  ): Promise<T> {
    const client = this.clientFor(settings, run.outside);
    for (let isRenewed = false; ; isRenewed = true) {
      const token = await client.token().catch((error: TokenError) => {
        // Even a wrong secret is an outage, since it is not the data's fault.
        throw new HttpError(
          'OAUTH_FAILED',
          'outage',
          request,
          `has no token: ${messageOf(error)}`,
          retryAfterMs(error.retryAfter),
        );
      });
      const headers = new Headers(request.headers);
      headers.set('authorization', `Bearer ${token}`);
      try {
        return await send({ ...request, headers });
      } catch (error) {
        if (isRenewed || !(error instanceof HttpStatusError) || error.status !== 401) throw error;
        client.invalidate(token);
      }
    }
  }

  private clientFor(settings: OAuthSettings, outside: Outside): ClientCredentials {
    if (outside.isStandIn && !this.clientsOfTests.has(outside))
      this.clientsOfTests.set(outside, new LRUCache({ max: MOST_CLIENTS }));
    const clients = this.clientsOfTests.get(outside) ?? this.clients;
    const options = { ...settings, parameters: Object.fromEntries(settings.parameters) };
    const key = JSON.stringify(options);
    let client = clients.get(key);
    if (!client) {
      const fetch = outside.isStandIn ? outside.fetch.bind(outside) : undefined;
      clients.set(key, (client = new ClientCredentials({ ...options, fetch })));
    }
    return client;
  }
}
