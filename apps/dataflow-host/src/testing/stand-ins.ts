import { type DataflowDefinition, findPipeline } from '@dataflow-host/dataflow';
import {
  DataError,
  type Json,
  type NodeInfo,
  type Outside,
  placeOf,
  stringifyJson,
} from '@dataflow-host/pipeline';
import type { HttpStub, NodeStub, TestCase } from './test-file';

export interface SentMessage {
  readonly to: string;
  readonly payload: Json;
}

export interface SentRequest {
  readonly method: string;
  readonly url: URL;
  readonly headers: Headers;
  readonly body?: string;
}

/** Other pipelines and the web as one test describes them. Keeps all that is sent. */
export class StandIns implements Outside {
  readonly isStandIn = true;
  readonly events: SentMessage[] = [];
  readonly calls: SentMessage[] = [];
  readonly requests: SentRequest[] = [];
  private readonly lacks = new Set<string>();
  private readonly used = new Set<object>();

  constructor(
    private readonly test: TestCase,
    private readonly dataflow?: DataflowDefinition,
  ) {}

  /** Stubs that were needed and absent. They fail the test even if the pipeline catches the error. */
  get missingStubs(): string[] {
    return [...this.lacks];
  }

  get unusedStubs(): string[] {
    const { replies, http, nodes } = this.test;
    return [...replies, ...http, ...nodes]
      .filter((stub) => !this.used.has(stub))
      .map((stub) => `The stub in line ${placeOf(stub).line} was never used`);
  }

  /** One spelling for a pipeline, whether it is given by name or by rtId. */
  nameOf(nameOrRtId: string): string {
    return (this.dataflow && findPipeline(this.dataflow, nameOrRtId)?.name) ?? nameOrRtId.toLowerCase();
  }

  sendEvent(targetRtId: string | undefined, payload: Json): Promise<void> {
    this.events.push({ to: targetRtId ? this.nameOf(targetRtId) : 'broadcast', payload });
    return Promise.resolve();
  }

  call(targetRtId: string, payload: Json): Promise<Json | undefined> {
    const to = this.nameOf(targetRtId);
    this.calls.push({ to, payload });
    const stub = this.next(this.test.replies.filter(({ from }) => !from || this.nameOf(from) === to));
    if (!stub) return Promise.reject(this.lacking(`The pipeline awaits ${to}. Stub it under 'replies'.`));
    return stub.error === undefined
      ? Promise.resolve(stub.result)
      : Promise.reject(new DataError('TARGET_FAILED', `Target pipeline failed: ${stub.error}`));
  }

  fetch(url: URL, { method = 'GET', headers, body }: RequestInit): Promise<Response> {
    this.requests.push({ method, url, headers: new Headers(headers), body: body as string | undefined });
    const stub = this.next(this.test.http.filter((stub) => fits(stub, method, url)));
    if (!stub) {
      const request = `${method} ${url.origin}${url.pathname}`;
      return Promise.reject(this.lacking(`The pipeline requests ${request}. Stub it under 'http'.`));
    }
    return stub.error === undefined ? Promise.resolve(answerOf(stub)) : Promise.reject(new Error(stub.error));
  }

  stubFor({ type, description }: NodeInfo): NodeStub | undefined {
    return this.next(this.test.nodes.filter(({ node }) => node === type || node === description));
  }

  lacking(message: string): DataError {
    this.lacks.add(message);
    return new DataError('NO_STUB', message);
  }

  /** Stubs that fit answer in turn, and the last one goes on answering. */
  private next<T extends object>(fitting: readonly T[]): T | undefined {
    const stub = fitting.find((stub) => !this.used.has(stub)) ?? fitting.at(-1);
    if (stub) this.used.add(stub);
    return stub;
  }
}

function fits(stub: HttpStub, method: string, url: URL): boolean {
  if (stub.method && stub.method.toUpperCase() !== method) return false;
  if (!stub.url) return true;
  const wanted = URL.parse(stub.url, url.origin);
  if (wanted?.origin !== url.origin || wanted.pathname !== url.pathname) return false;
  return !stub.url.includes('?') || wanted.search === url.search;
}

function answerOf({ status, headers, body }: HttpStub): Response {
  const text = body === undefined || typeof body === 'string' ? body : stringifyJson(body);
  return new Response(text || null, { status, headers: [...headers] });
}
