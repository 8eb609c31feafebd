import type { IncomingHttpHeaders } from 'node:http';
import { HttpRefusal, type RouteAccess, secretMatcher } from '@dataflow-host/nodes';

const LOOPBACK = /^(?:(?:[\w.-]+\.)?localhost|127(?:\.\d{1,3}){3}|::1|\[::1\])(?::\d+)?$/i;
const BEARER = /^Bearer +(\S+)$/i;
const WITHOUT_TOKEN = 'Beyond loopback this needs a token: start the host with --token or --token-file';

/**
 * What a route gives away. `shell` is a page with no data in it, to which other sites may link. `figures`
 * are states and counts. `data` shows payloads or changes something.
 */
export type Exposure = 'shell' | 'figures' | 'data';

export interface AccessSettings {
  /** The address that the server listens on. */
  readonly host: string;
  readonly token?: string;
  /** What a caller is told where a token is needed and none is set. */
  readonly withoutToken?: string;
}

/** Who may use the host's HTTP routes. */
export class AccessPolicy implements RouteAccess {
  private readonly isLoopback: boolean;
  private isToken?: (offered: string) => boolean;
  private readonly withoutToken: string;

  constructor({ host, token, withoutToken = WITHOUT_TOKEN }: AccessSettings) {
    this.withoutToken = withoutToken;
    this.isLoopback = LOOPBACK.test(host);
    this.useToken(token);
  }

  useToken(token: string | undefined): void {
    this.isToken = token === undefined ? undefined : secretMatcher(token);
  }

  /** Nobody can get at the data: the server listens beyond loopback and has no token. */
  get isClosed(): boolean {
    return !this.isLoopback && !this.isToken;
  }

  /** Undefined if the request may pass. */
  refusal(headers: IncomingHttpHeaders, exposure: Exposure = 'data'): HttpRefusal | undefined {
    // A site can point its own name at 127.0.0.1, and its pages then count as being of our origin.
    if (this.isLoopback && headers.host !== undefined && !LOOPBACK.test(headers.host))
      return new HttpRefusal(403, 'This host listens on loopback, so the Host header must name loopback too');
    if (exposure === 'shell') return undefined;
    if (isFromAnotherOrigin(headers))
      return new HttpRefusal(403, 'Requests from the pages of another origin are refused');
    return exposure === 'data' ? this.tokenRefusal(headers.authorization) : undefined;
  }

  private tokenRefusal(authorization = ''): HttpRefusal | undefined {
    if (!this.isToken) return this.isLoopback ? undefined : new HttpRefusal(403, this.withoutToken);
    if (this.isToken(BEARER.exec(authorization)?.[1] ?? '')) return undefined;
    return new HttpRefusal(401, "This needs the host's token, as 'Authorization: Bearer <token>'", {
      'www-authenticate': 'Bearer',
    });
  }
}

/** Browsers set both headers and pages cannot. `Sec-Fetch-Site` stays true behind a proxy, so it comes first. */
function isFromAnotherOrigin({ 'sec-fetch-site': site, origin, host }: IncomingHttpHeaders): boolean {
  if (site !== undefined) return site !== 'same-origin' && site !== 'none';
  return origin !== undefined && (!host || URL.parse(origin)?.host !== host.toLowerCase());
}
