import { codeOf, HandBackError, messageOf } from '@dataflow-host/common';
import { type DataContext, DataError, type NodeInfo } from '@dataflow-host/pipeline';
import { ResultCache } from '../shared/result-cache';
import type { AccessTokens } from './access-tokens';
import type { OAuthSettings } from './api.configuration';
import type { HttpAnswer } from './http-answer';
import { IN_DOUBT } from './http-error';
import { exchange, type ExchangeRules } from './http-exchange';
import { type HttpRequest, isIdempotent } from './http-request';
import { Retrier, type RetryOptions } from './http-retry';

export interface ClientSettings extends ExchangeRules {
  /** Without it, an outage is waited out. */
  readonly retry?: RetryOptions;
  readonly cacheForMs?: number;
  readonly oauth?: () => OAuthSettings | undefined;
}

/** How one node sends its requests: from the outside in, further attempts, the cache, the token and the exchange. */
export class HttpClient {
  private readonly retrier: Retrier;
  private readonly cache?: ResultCache<HttpAnswer>;

  constructor(
    private readonly node: NodeInfo,
    private readonly settings: ClientSettings,
    private readonly tokens: AccessTokens,
  ) {
    this.retrier = new Retrier(node, settings.retry);
    if (settings.cacheForMs) this.cache = new ResultCache(settings.cacheForMs, ({ bytes }) => bytes.length);
  }

  send(context: DataContext, request: HttpRequest): Promise<HttpAnswer> {
    const { cache, settings, tokens } = this;
    const { run, effects } = context;
    const oauth = settings.oauth?.();
    const plain = (sent: HttpRequest): Promise<HttpAnswer> => {
      run.throwIfStopped();
      return exchange(run, sent, settings).catch((error) => {
        if (isIdempotent(sent)) throw error;
        if (codeOf(error) === 'RUN_TIMEOUT') {
          const message = `${messageOf(error)}, while ${sent.url.origin} had a ${sent.method}. ${IN_DOUBT}`;
          throw new DataError('RUN_TIMEOUT', message, { mayHaveActed: true });
        }
        if (error instanceof HandBackError && !effects?.forbidsRepeats)
          this.node.logger.warn(
            `${this.node.label} was stopped before ${sent.url.origin} had answered its ${sent.method}. If the run is repeated, the server may act twice; Once@1 prevents that.`,
          );
        throw error;
      });
    };
    const authorized = (): Promise<HttpAnswer> =>
      oauth ? tokens.withToken(run, oauth, request, plain) : plain(request);
    const cached = (): Promise<HttpAnswer> =>
      cache ? cache.get(JSON.stringify([request.url, ...request.headers]), authorized) : authorized();
    return this.retrier.send(
      context,
      request,
      effects ? () => effects.watch(cached, isIdempotent(request)) : cached,
    );
  }
}
