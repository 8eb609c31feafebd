import { type Source, sourceOf, type Trigger } from '@dataflow-host/dataflow';
import { NodeOptions, type NodeScope, Option, PipelineNode, types } from '@dataflow-host/pipeline';
import { Inject, Logger, Optional } from '@nestjs/common';
import { Matches } from 'class-validator';
import { routePath, type WebRoute, WebRoutes } from './web-routes';

const METHODS = ['Get', 'Post', 'Put', 'Delete'] as const;

class FromHttpRequestOptions extends NodeOptions {
  @Option(types.choice(METHODS), 'The HTTP method.')
  method: (typeof METHODS)[number] = 'Get';

  @Option(types.text, 'What follows `/<tenant id>` in the URL. It is matched whole, in any letter case.')
  @Matches(/^[^?#]*$/, { message: "The path cannot hold '?' or '#'; the query arrives in $.query" })
  path = '/';

  @Option(types.boolean, "Take requests without the host's token, and from the pages of any origin.", {
    hostOnly: true,
  })
  allowAnonymous = false;
}

@PipelineNode({
  type: 'FromHttpRequest@1',
  kind: 'trigger',
  summary:
    'Runs the pipeline for each HTTP request to `/<tenant id><path>`, and answers with the final document. ' +
    'The input has `path`, `method`, `headers`, `body` (or `files` and `formData`) and `query`, and no credentials.',
  options: FromHttpRequestOptions,
})
export class FromHttpRequestNode implements Trigger<FromHttpRequestOptions> {
  constructor(@Optional() @Inject(WebRoutes) private readonly routes?: WebRoutes) {}

  compile(options: FromHttpRequestOptions, scope: NodeScope<FromHttpRequestOptions>): Source {
    const { routes } = this;
    const path = options.path.replace(/^\/?/, '/');
    if (path !== options.path) scope.noteForDotnet("A .NET adapter needs the path to start with '/'", 'path');
    if (/\/[:{*]/.test(path))
      scope.warn(
        'The path is matched as written, with no parameters or wildcards. Use the query for values.',
        'path',
      );
    if (!options.allowAnonymous)
      scope.noteForDotnet('A .NET adapter serves this route without a token, and echoes credentials');
    const endpoint = {
      method: options.method.toUpperCase(),
      path: routePath(`/${scope.tenantId ?? ''}${path}`),
    };
    scope.claim({ subject: `The route ${endpoint.method} ${endpoint.path}` });
    let route: WebRoute | undefined;
    // A paused pipeline keeps its route, so that callers are told to come back and not that it is gone.
    scope.onClose(() => route && routes?.remove(route));

    return (host) => {
      if (!routes) {
        if (host.isOnce) return sourceOf([]);
        throw new Error('FromHttpRequest@1 needs an HTTP server: create the app with NestFactory.create');
      }
      const inHand = new Set<Promise<unknown>>();
      const opened: WebRoute = {
        ...endpoint,
        pipelineName: scope.pipelineName,
        allowAnonymous: options.allowAnonymous,
        run(input, traceParent) {
          const result = host.run({ input, onFailure: 'caller', traceParent });
          const forget = (): void => void inHand.delete(result);
          inHand.add(result);
          result.then(forget, forget);
          return result;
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
  }
}
