import { NotSentError } from '@dataflow-host/common';
import {
  type DataflowDefinition,
  EXECUTE_TRIGGER,
  findPipeline,
  TICK_TRIGGER,
} from '@dataflow-host/dataflow';
import {
  type CompiledPipeline,
  DataError,
  type Json,
  type NodeInfo,
  type Outside,
  placeOf,
  stringifyJson,
} from '@dataflow-host/pipeline';
import { StandInRepository } from './stand-in-repository';
import { StandInKeys } from './stand-in-keys';
import { type HttpStub, isNamed, type NodeStub, type TestCase } from './test-file';

/** With these a caller waits, or no source keeps the data. */
const IMPATIENT_TRIGGERS = [
  'FromHttpRequest@1',
  'FromHttpRequest@2',
  EXECUTE_TRIGGER,
  'FromPolling@1',
  'FromSchedule@1',
  TICK_TRIGGER,
];
const TEST_TOKEN = '{"access_token":"test-token"}';

export interface Visit {
  readonly node: NodeInfo;
  readonly input: Json;
}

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
  readonly visits: Visit[] = [];
  readonly keys: StandInKeys;
  readonly repository: StandInRepository;
  readonly canWait: boolean;
  /** The run would wait for a server for which no further stub answers. */
  isInOutage = false;
  private hasFurtherAnswer = false;
  private readonly lacks = new Set<string>();
  private readonly used = new Set<object>();

  constructor(
    private readonly test: TestCase,
    { triggers, allNodes }: CompiledPipeline,
    private readonly dataflow?: DataflowDefinition,
  ) {
    this.keys = new StandInKeys(allNodes, test.keys);
    this.repository = new StandInRepository(test.repository, this);
    this.canWait =
      triggers.length === 0 || triggers.some(({ node }) => !IMPATIENT_TRIGGERS.includes(node.type));
  }

  /** Stubs that were needed and absent. They fail the test even if the pipeline catches the error. */
  get missingStubs(): string[] {
    return [...this.lacks];
  }

  get unusedStubs(): string[] {
    const { replies, http, nodes, repository } = this.test;
    return [...replies, ...http, ...nodes, ...repository.queries]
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
      : Promise.reject(
          new DataError('TARGET_FAILED', `Target pipeline failed: ${stub.error}`, {
            isTransient: stub.transient,
          }),
        );
  }

  fetch(url: URL, { method = 'GET', headers, body }: RequestInit): Promise<Response> {
    const isForToken = body instanceof URLSearchParams && body.get('grant_type') === 'client_credentials';
    const fitting = this.test.http.filter((stub) => fits(stub, method, url) && (stub.url || !isForToken));
    if (isForToken && fitting.length === 0) return Promise.resolve(new Response(TEST_TOKEN));

    this.requests.push({
      method,
      url,
      headers: new Headers(headers),
      body: (body as string | URLSearchParams | undefined)?.toString(),
    });
    const stub = this.next(fitting);
    this.hasFurtherAnswer = fitting.some((other) => !this.used.has(other));
    if (!stub) {
      const request = `${method} ${url.origin}${url.pathname}`;
      return Promise.reject(this.lacking(`The pipeline requests ${request}. Stub it under 'http'.`));
    }
    if (stub.down) return Promise.reject(new NotSentError('The server is down'));
    return stub.error === undefined ? Promise.resolve(answerOf(stub)) : Promise.reject(new Error(stub.error));
  }

  endsOutage(): boolean {
    this.isInOutage = !this.hasFurtherAnswer;
    return this.hasFurtherAnswer;
  }

  keysOf(node: NodeInfo): Map<string, string> {
    return this.keys.of(node);
  }

  stubFor(node: NodeInfo): NodeStub | undefined {
    return this.next(this.test.nodes.filter((stub) => isNamed(node, stub.node)));
  }

  lacking(message: string): DataError {
    this.lacks.add(message);
    return new DataError('NO_STUB', message);
  }

  /** Stubs that fit answer in turn, and the last one goes on answering. */
  next<T extends object>(fitting: readonly T[]): T | undefined {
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
