import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { unescape } from 'node:querystring';
import { DEFAULT_SETTINGS, describeFailure } from '@dataflow-host/dataflow';
import { HandBackError } from '@dataflow-host/event-hub';
import { type Json, stringifyJson } from '@dataflow-host/pipeline';
import { bodyMembers } from './body-members';
import { BodyReader } from './body-reader';
import { answerJson, answerRefusal, HttpRefusal } from './http-refusal';
import { requestDocument } from './request-document';

/** The application's rule for who may call a route that does not allow anonymous callers. */
export interface RouteAccess {
  /** Undefined if the request may pass. */
  refusal(headers: IncomingHttpHeaders): HttpRefusal | undefined;
}

export interface WebSettings {
  /** The largest body. */
  readonly maxMessageBytes?: number;
  readonly maxDepth?: number;
}

export interface WebRoute {
  readonly method: string;
  /** As `routePath` gives it. */
  readonly path: string;
  readonly pipelineName: string;
  readonly allowAnonymous: boolean;
  /** Absent while the pipeline is paused or stopping. */
  run?: (input: Json, traceParent: string | undefined) => Promise<Json | undefined>;
}

/** Paths match whole, in any letter case, with or without a slash at the end. */
export function routePath(path: string): string {
  return (path.endsWith('/') ? path.slice(0, -1) : path).toLowerCase();
}

/** The routes of all `FromHttpRequest@1` triggers. They change while the server runs, so it asks here first. */
export class WebRoutes {
  private readonly byPath = new Map<string, Map<string, WebRoute>>();
  private readonly bodies: BodyReader;
  private readonly maxDepth: number;

  constructor(
    private readonly access: RouteAccess,
    settings: WebSettings,
  ) {
    this.bodies = new BodyReader(settings.maxMessageBytes ?? DEFAULT_SETTINGS.maxMessageBytes);
    this.maxDepth = settings.maxDepth ?? DEFAULT_SETTINGS.maxDepth;
  }

  add(route: WebRoute): void {
    const methods = this.byPath.get(route.path) ?? new Map<string, WebRoute>();
    const rival = methods.get(route.method);
    if (rival?.run)
      throw new Error(`${route.method} ${route.path} is already the route of ${rival.pipelineName}`);
    this.byPath.set(route.path, methods.set(route.method, route));
  }

  /** Does nothing if another route has taken its place. */
  remove(route: WebRoute): void {
    const methods = this.byPath.get(route.path);
    if (methods?.get(route.method) !== route) return;
    methods.delete(route.method);
    if (methods.size === 0) this.byPath.delete(route.path);
  }

  /** Answers the request if a trigger has its path, and calls `next` otherwise. */
  readonly middleware = (request: IncomingMessage, response: ServerResponse, next: () => void): void => {
    const methods = this.byPath.get(routePath(unescape(request.url!.split('?', 1)[0]!)));
    if (!methods) return next();
    this.serve(methods, request, response).catch((error) => answerRefusal(response, refusalFor(error)));
  };

  private async serve(
    methods: ReadonlyMap<string, WebRoute>,
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<void> {
    const route = methods.get(request.method!);
    const isOpen = route?.allowAnonymous ?? [...methods.values()].some((other) => other.allowAnonymous);
    const refusal = isOpen ? undefined : this.access.refusal(request.headers);
    if (refusal) throw refusal;
    if (!route) {
      const allow = [...methods.keys()].join(', ');
      throw new HttpRefusal(405, `This path takes ${allow}`, { allow });
    }
    await this.bodies.withBody(request, (bytes) => this.answer(route, request, bytes, response));
  }

  private async answer(
    route: WebRoute,
    request: IncomingMessage,
    bytes: Buffer,
    response: ServerResponse,
  ): Promise<void> {
    const { headers } = request;
    const body = bodyMembers(bytes, headers['content-type'] ?? '', this.maxDepth);
    const input = requestDocument(request, route.path, body instanceof Promise ? await body : body);
    if (!route.run) throw new HandBackError('The pipeline is paused or stopping');
    const result = await route.run(input, headers.traceparent as string | undefined);
    answerJson(response, 200, stringifyJson(result ?? null));
  }
}

function refusalFor(error: unknown): HttpRefusal {
  if (error instanceof HttpRefusal) return error;
  return error instanceof HandBackError
    ? new HttpRefusal(503, describeFailure(error), { 'retry-after': '1' })
    : new HttpRefusal(500, describeFailure(error));
}
