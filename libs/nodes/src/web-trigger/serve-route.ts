import { type CallerAnswer, type Source, sourceOf } from '@dataflow-host/dataflow';
import { NodeOptions, type NodeScope, Option, types } from '@dataflow-host/pipeline';
import { Logger } from '@nestjs/common';
import { Matches } from 'class-validator';
import { type RouteRules, routePath, type WebRoute, type WebRoutes } from './web-routes';

const METHODS = ['Get', 'Post', 'Put', 'Delete'] as const;

export class RouteOptions extends NodeOptions {
  @Option(types.choice(METHODS), 'The HTTP method.')
  method: (typeof METHODS)[number] = 'Get';

  @Option(types.text, 'What follows `/<tenant id>` in the URL. It is matched whole, in any letter case.')
  @Matches(/^[^?#]*$/, { message: "The path cannot hold '?' or '#'; the query arrives in $.query" })
  path = '/';
}

/**
 * What both versions of `FromHttpRequest` do with their method and path.
 * @param rulesFor Called when the trigger starts, and throws if it cannot.
 */
export function serveRoute(
  options: RouteOptions,
  scope: NodeScope<RouteOptions>,
  routes: WebRoutes | undefined,
  rulesFor: (routes: WebRoutes) => RouteRules,
): Source {
  const path = options.path.replace(/^\/?/, '/');
  if (path !== options.path) scope.noteForDotnet("A .NET adapter needs the path to start with '/'", 'path');
  if (/\/[:{*]/.test(path))
    scope.warn(
      'The path is matched as written, with no parameters or wildcards. Use the query for values.',
      'path',
    );
  const endpoint = {
    method: options.method.toUpperCase(),
    path: routePath(`/${scope.tenantId ?? ''}${path}`),
  };
  scope.claim({ subject: `The route ${endpoint.method} ${endpoint.path}` });
  let route: WebRoute | undefined;
  // A paused pipeline keeps its route, so that callers are told to come back and not that it is gone.
  scope.onClose(() => route && routes?.remove(route));

  const routeOn = (routes: WebRoutes): WebRoute => ({
    ...endpoint,
    ...rulesFor(routes),
    pipelineName: scope.pipelineName,
  });
  const turnAway = (): void => {
    if (routes && !route) routes.add((route = routeOn(routes)));
  };

  const start: Source = (host) => {
    if (!routes) {
      if (host.isOnce) return sourceOf([]);
      throw new Error(`${scope.node.type} needs an HTTP server: create the app with NestFactory.create`);
    }
    const inHand = new Set<Promise<unknown>>();
    const opened: WebRoute = {
      ...routeOn(routes),
      async run(input, { traceParent, traceState }) {
        let answer!: CallerAnswer;
        const onAnswer = (given: CallerAnswer): void => void (answer = given);
        const result = host.run({ input, onFailure: 'caller', traceParent, traceState, onAnswer });
        inHand.add(result);
        try {
          await result;
        } finally {
          inHand.delete(result);
        }
        return answer;
      },
    };
    routes.add(opened);
    route = opened;
    new Logger(scope.pipelineName).log(`Serving ${endpoint.method} ${endpoint.path}`);
    return {
      state: 'running',
      async close() {
        opened.run = undefined;
        await Promise.allSettled(inHand);
      },
    };
  };
  return Object.assign(start, { turnAway });
}
