import { messageOf, NotSentError, webFetch } from '@dataflow-host/common';
import { describeFetchFailure } from '../fetch-failure';
import type { ClientCredentials } from '../identity/client-credentials';
import { RepositoryError, type RepositoryFailure } from './repository.error';

const TIMEOUT_MS = 120_000;
const MOST_ANSWER_BYTES = 64 * 1024 * 1024;
const LONGEST_REASON = 1000;
/** A wrong address, tenant or permission is no more the data's fault than a restart is. */
const AWAY_STATUSES = [401, 403, 404, 405, 408, 429, 503];
const GATEWAY_STATUSES = [502, 504];
/** The service has one code for all failures of its database, so only the text tells those that pass. */
const PASSING_STORE_FAILURE =
  /selecting a server|write ?conflict|not (?:writable )?primary|opening a connection/i;

export interface GraphQlOptions {
  /** Of the asset service, without a path to the tenant. */
  readonly url: string;
  readonly tenantId: string;
  readonly credentials?: Pick<ClientCredentials, 'token' | 'invalidate'>;
  readonly timeoutMs?: number;
}

interface GraphQlError {
  readonly message?: string;
  readonly extensions?: { code?: string; OctoDetails?: { message?: string }[] };
}

/** Talks to one tenant of OctoMesh's asset service. JSON comes and goes as text, so that numbers keep their digits. */
export class GraphQlClient {
  private readonly endpoint: string;
  private readonly subject: string;
  private lastMutation: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: GraphQlOptions) {
    this.endpoint = `${options.url.replace(/\/+$/, '')}/tenants/${encodeURIComponent(options.tenantId)}/graphQl`;
    this.subject = `The repository at ${new URL(options.url).origin}`;
  }

  /** One attempt. Gives the text of an answer without errors, and rejects with `RepositoryError`. */
  async query(operation: string, variablesJson: string, signal?: AbortSignal): Promise<string> {
    const body = `{"query":${JSON.stringify(operation)},"variables":${variablesJson}}`;
    let answer = await this.post(body, signal);
    // The refused token is forgotten by now.
    if (answer.status === 401 && this.options.credentials) answer = await this.post(body, signal);
    return this.check(answer);
  }

  /** As `query`, one at a time: transactions that touch the same entity would make each other fail. */
  mutate(operation: string, variablesJson: string, signal?: AbortSignal): Promise<string> {
    const earlier = this.lastMutation;
    const mutation = this.waitFor(earlier, signal).then(() => this.query(operation, variablesJson, signal));
    this.lastMutation = mutation.then(
      () => earlier,
      () => earlier,
    );
    return mutation;
  }

  private waitFor(earlier: Promise<unknown>, signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const giveUp = (): void => reject(this.failure('away', 'is still busy with earlier changes'));
      signal?.addEventListener('abort', giveUp);
      void earlier.then(() => resolve(signal?.removeEventListener('abort', giveUp)));
    });
  }

  private async post(body: string, stop?: AbortSignal): Promise<{ status: number; text: string }> {
    const { credentials, timeoutMs = TIMEOUT_MS } = this.options;
    const token = await credentials?.token().catch((cause: unknown) => {
      throw new RepositoryError('away', `There is no token for the repository. ${messageOf(cause)}`, {
        cause,
      });
    });
    const headers = {
      'content-type': 'application/json',
      accept: 'application/json',
      ...(token && { authorization: `Bearer ${token}` }),
    };
    // One controller for both, since `AbortSignal.any` lets a timeout be collected before it fires on Node.js 20.
    const ended = new AbortController();
    const abort = (): void => ended.abort(new Error('it did not answer in time'));
    const timer = setTimeout(abort, timeoutMs);
    if (stop?.aborted) abort();
    stop?.addEventListener('abort', abort);
    try {
      const response = await webFetch(this.endpoint, { method: 'POST', headers, body, signal: ended.signal });
      if (response.status === 401 && token) credentials!.invalidate(token);
      return { status: response.status, text: await this.read(response) };
    } catch (cause) {
      if (cause instanceof RepositoryError) throw cause;
      const reason = describeFetchFailure(cause);
      throw cause instanceof NotSentError
        ? this.failure('away', `cannot be reached: ${reason}`)
        : this.failure('unanswered', `gave no whole answer: ${reason}`);
    } finally {
      clearTimeout(timer);
      stop?.removeEventListener('abort', abort);
    }
  }

  private async read({ body }: Response): Promise<string> {
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
      if ((bytes += chunk.length) > MOST_ANSWER_BYTES)
        throw this.failure(
          'refused',
          `answered with more than ${MOST_ANSWER_BYTES / 2 ** 20} MiB. Ask for fewer entities, with a filter or 'take'`,
        );
      chunks.push(chunk);
    }
    return Buffer.concat(chunks).toString();
  }

  private check({ status, text }: { status: number; text: string }): string {
    if (AWAY_STATUSES.includes(status) || (status >= 300 && status < 400)) {
      const advice = status === 404 ? `. Check its URL and the tenant '${this.options.tenantId}'` : '';
      throw this.failure(
        'away',
        `answered ${status}${status === 401 || status === 403 ? '. Check the client id, its secret and its permissions' : advice}`,
      );
    }
    if (GATEWAY_STATUSES.includes(status)) throw this.failure('unanswered', `answered ${status}`);
    const { data, errors } = parsed(text);
    if (Array.isArray(errors) && errors.length > 0) throw this.refusal(errors as GraphQlError[]);
    if (status === 200 && data) return text;
    throw this.failure(
      status >= 400 && status < 500 ? 'refused' : 'unanswered',
      `answered ${status} without a GraphQL result`,
    );
  }

  private refusal(errors: GraphQlError[]): RepositoryError {
    const reasons = errors.flatMap(({ message, extensions }) => [
      message,
      ...(extensions?.OctoDetails ?? []).map((detail) => detail.message),
    ]);
    const reason = [...new Set(reasons.filter(Boolean))].join('; ').slice(0, LONGEST_REASON);
    const code = errors[0]!.extensions?.code ?? 'an error';
    const passes = /^ASSET100[12]$/.test(code) && PASSING_STORE_FAILURE.test(reason);
    return this.failure(
      passes || code === 'ACCESS_DENIED' ? 'away' : 'refused',
      `answered with ${code}: ${reason}`,
    );
  }

  private failure(kind: RepositoryFailure, outcome: string): RepositoryError {
    return new RepositoryError(kind, `${this.subject} ${outcome}`);
  }
}

function parsed(text: string): { data?: unknown; errors?: unknown } {
  try {
    return (JSON.parse(text) as object | null) ?? {};
  } catch {
    return {};
  }
}
