import type { IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { unescape } from 'node:querystring';
import { HandBackError } from '@dataflow-host/common';
import { type CallerAnswer, DEFAULT_SETTINGS } from '@dataflow-host/dataflow';
import type { Json, JsonObject } from '@dataflow-host/pipeline';
import { bodyMembers } from './body-members';
import { BodyReader } from './body-reader';
import { answerRefusal, HttpRefusal } from './http-refusal';
import { requestDocument } from './request-document';
import { refusalFor, sendAnswer } from './send-answer';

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

/** Where the versions of `FromHttpRequest` differ. */
export interface RouteRules {
  /** The headers that stay out of the document, by their names in lower case. */
  readonly hiddenHeaders: RegExp;
  /** Throws `HttpRefusal` for a caller who may not pass. Gives the caller's principal, if there is one. */
  readonly admit?: (headers: IncomingHttpHeaders) => Promise<JsonObject> | void;
  /** What is left of the final document in the answer. */
  readonly trimAnswer?: (document: Json, input: JsonObject) => Json;
}

export interface WebRoute extends RouteRules {
  readonly method: string;
  /** As `routePath` gives it. */
  readonly path: string;
  readonly pipelineName: string;
  /** Absent while the pipeline is paused or stopping. */
  run?: (input: Json, trace: { traceParent?: string; traceState?: string }) => Promise<CallerAnswer>;
}

/** Paths match whole, in any letter case, with or without a slash at the end. */
export function routePath(path: string): string {
  return (path.endsWith('/') ? path.slice(0, -1) : path).toLowerCase();
}

/** The routes of all HTTP triggers. They change while the server runs, so it asks here first. */
export class WebRoutes {
  private readonly byPath = new Map<string, Map<string, WebRoute>>();
  private readonly bodies: BodyReader;
  private readonly maxDepth: number;

  constructor(
    readonly access: RouteAccess,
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
    if (!route) {
      // Only a caller who may use the path learns its methods.
      const admissions = [...methods.values()].map(async ({ admit }) => admit?.(request.headers));
      await Promise.any(admissions).catch(() => admissions[0]);
      const allow = [...methods.keys()].join(', ');
      throw new HttpRefusal(405, `This path takes ${allow}`, { allow });
    }
    const admission = route.admit?.(request.headers);
    const principal = admission ? await admission : undefined;
    await this.bodies.withBody(request, async (bytes) =>
      sendAnswer(response, await this.run(route, request, bytes, principal)),
    );
  }

  private async run(
    route: WebRoute,
    request: IncomingMessage,
    bytes: Buffer,
    principal: JsonObject | undefined,
  ): Promise<CallerAnswer> {
    const { headers } = request;
    const body = bodyMembers(bytes, headers['content-type'] ?? '', this.maxDepth);
    const document = requestDocument(request, route, body instanceof Promise ? await body : body);
    const input = principal ? document.with('principal', principal) : document;
    if (!route.run) throw new HandBackError('The pipeline is paused or stopping');
    const { traceparent: traceParent, tracestate: traceState } = headers as Record<
      string,
      string | undefined
    >;
    const answer = await route.run(input, { traceParent, traceState });
    return route.trimAnswer && answer.isDocument
      ? { ...answer, body: route.trimAnswer(answer.body ?? null, input) }
      : answer;
  }
}
