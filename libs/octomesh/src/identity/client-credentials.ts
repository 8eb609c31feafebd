import { ignore } from '@dataflow-host/common';
import { askIdentityServer, type Fetch, TokenError } from './token-request';

/** For a server that does not say how long its tokens last. */
const ASSUMED_LIFE_SECONDS = 300;
const RENEW_AHEAD_MS = 5 * 60_000;
/** A token is not handed out when it could expire on its way. */
const TRANSIT_MS = 30_000;
const RENEWAL_RETRY_MS = 10_000;
const LOGIN_REFUSALS: (number | undefined)[] = [400, 401, 403];

export interface ClientCredentialsOptions {
  /** The token endpoint, or the way to find it. */
  readonly tokenUrl: string | (() => Promise<string>);
  readonly clientId: string;
  readonly clientSecret: string;
  readonly scope?: string;
  /** Further fields of the token request, such as `audience`. */
  readonly parameters?: Readonly<Record<string, string>>;
  readonly fetch?: Fetch;
  /** Told of each new token before anyone uses it, so that it can be masked. */
  readonly onToken?: (token: string) => void;
}

/** OAuth's two ways to send a client's id and secret. Many servers take only one of them. */
type Login = 'header' | 'form';

interface Token {
  readonly text: string;
  readonly usableUntil: number;
  renewAt: number;
}

/** One access token by OAuth's client credentials grant, shared by all who ask and renewed before it expires. */
export class ClientCredentials {
  private current?: Token;
  private request?: Promise<string>;
  /** The one that the server has accepted. */
  private login?: Login;

  constructor(private readonly options: ClientCredentialsOptions) {}

  /** Waits for the server only if there is no valid token. Rejects with `TokenError`. */
  async token(): Promise<string> {
    const { current } = this;
    const now = Date.now();
    if (!current || now >= current.usableUntil) return this.renew();
    if (now >= current.renewAt) {
      current.renewAt = now + RENEWAL_RETRY_MS;
      this.renew().catch(ignore);
    }
    return current.text;
  }

  /** Forgets a token that a server has refused. Many callers with the same token cause one renewal. */
  invalidate(token: string): void {
    if (this.current?.text === token) this.current = undefined;
  }

  private renew(): Promise<string> {
    return (this.request ??= this.fetchToken().finally(() => (this.request = undefined)));
  }

  private async fetchToken(): Promise<string> {
    const { tokenUrl, onToken } = this.options;
    const url = new URL(typeof tokenUrl === 'string' ? tokenUrl : await tokenUrl());
    const askedAt = Date.now();
    const answer = await (this.login ? this.ask(url, this.login) : this.askEitherWay(url));
    const text = answer.access_token;
    if (typeof text !== 'string' || !/^[!-~]+$/.test(text))
      throw new TokenError(`The identity server at ${url.origin} gave no usable access_token`, false);
    onToken?.(text);
    const lifeMs = (Number(answer.expires_in) || ASSUMED_LIFE_SECONDS) * 1000;
    const expiresAt = askedAt + lifeMs;
    this.current = {
      text,
      usableUntil: expiresAt - Math.min(TRANSIT_MS, lifeMs / 10),
      renewAt: expiresAt - Math.min(RENEW_AHEAD_MS, lifeMs / 4),
    };
    return text;
  }

  private askEitherWay(url: URL): Promise<Record<string, unknown>> {
    return this.ask(url, 'header').catch((first: TokenError) => {
      if (!LOGIN_REFUSALS.includes(first.status)) throw first;
      return this.ask(url, 'form').catch((second: TokenError) => {
        if (second.message === first.message) throw second;
        // Either reason may be the true one, since it is not known which way the server takes.
        second.message = `${first.message}. With the secret as a form field: ${second.message}`;
        throw second;
      });
    });
  }

  private async ask(url: URL, login: Login): Promise<Record<string, unknown>> {
    const { clientId, clientSecret, scope, parameters, fetch } = this.options;
    const basic = `Basic ${btoa([clientId, clientSecret].map(encodeURIComponent).join(':'))}`;
    const headers = { accept: 'application/json', ...(login === 'header' && { authorization: basic }) };
    const body = new URLSearchParams({
      ...parameters,
      ...(scope && { scope }),
      ...(login === 'form' && { client_id: clientId, client_secret: clientSecret }),
      grant_type: 'client_credentials',
    });
    const answer = await askIdentityServer(url, { method: 'POST', headers, body }, fetch);
    this.login = login;
    return answer;
  }
}
