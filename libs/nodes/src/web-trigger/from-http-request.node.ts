import type { Source, Trigger } from '@dataflow-host/dataflow';
import { type NodeScope, Option, PipelineNode, types } from '@dataflow-host/pipeline';
import { Inject, Optional } from '@nestjs/common';
import { ANY_CREDENTIAL_HEADER } from './request-document';
import { RouteOptions, serveRoute } from './serve-route';
import { WebRoutes } from './web-routes';

class FromHttpRequestOptions extends RouteOptions {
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
    if (!options.allowAnonymous)
      scope.noteForDotnet('A .NET adapter serves this route without a token, and echoes credentials');
    return serveRoute(options, scope, this.routes, ({ access }) => ({
      hiddenHeaders: ANY_CREDENTIAL_HEADER,
      admit(headers) {
        const refusal = options.allowAnonymous ? undefined : access.refusal(headers);
        if (refusal) throw refusal;
      },
    }));
  }
}
