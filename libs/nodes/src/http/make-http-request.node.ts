import {
  type DataContext,
  JsonNumber,
  JsonObject,
  ListStop,
  type NodeScope,
  PipelineNode,
  type Step,
  type Transformation,
} from '@dataflow-host/pipeline';
import { writerFor } from '../values';
import { compileRequest } from './compile-request';
import { answerText, jsonIn } from './http-answer';
import { exchange, type HttpAnswer, HttpError, type HttpRequest } from './http-exchange';
import { gatherPages } from './http-paging';
import { withRetries } from './http-retry';
import { MakeHttpRequestOptions as Options } from './make-http-request.options';

const DEFAULT_TIMEOUT_SECONDS = 100;
const HARMLESS_METHODS = ['GET', 'HEAD', 'OPTIONS'];

@PipelineNode({
  type: 'MakeHttpRequest@1',
  summary:
    'Sends an HTTP request and writes the answer. A status other than 2xx fails the node. ' +
    'Headers and bodies never follow a redirect to another origin. A dry run sends only GET, HEAD and OPTIONS.',
  options: Options,
})
export class MakeHttpRequestNode implements Transformation<Options> {
  compile(options: Options, scope: NodeScope<Options>): Step {
    const { paging, responseFormat, contentLengthTargetPath, maxResponseBytes: maxBytes } = options;
    const rules = { timeoutSeconds: options.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS, maxBytes };
    const requestFor = compileRequest(options, scope);
    const write = writerFor(options, scope);
    if (paging && (responseFormat === 'Base64' || contentLengthTargetPath))
      scope.error(
        "'paging' writes an array, so it cannot go with Base64 or 'contentLengthTargetPath'",
        'paging',
      );
    if (!options.onHttpError)
      scope.noteForDotnet(
        "After an HTTP error a .NET adapter stops without failing, unless 'onHttpError: Throw' is set",
      );

    const store = (context: DataContext, answer: HttpAnswer): void => {
      if (responseFormat === 'Base64') {
        write(context, answer.bytes.toString('base64'));
        if (contentLengthTargetPath)
          context.set(contentLengthTargetPath, JsonNumber.integer(answer.bytes.length));
        return;
      }
      const text = answerText(answer);
      const json = responseFormat === 'Auto' && jsonIn(text);
      write(context, json instanceof JsonObject ? json : text);
    };

    return async (context) => {
      const { run } = context;
      const request = requestFor(context);
      if (run.withholdsSends && !HARMLESS_METHODS.includes(request.method)) return;
      const send = (next: HttpRequest): Promise<HttpAnswer> =>
        withRetries(run, options.retry, () => exchange(run, next, rules));
      try {
        if (paging) write(context, await gatherPages(request, paging, maxBytes, send));
        else store(context, await send(request));
      } catch (error) {
        if (options.onHttpError !== 'LogAndStop' || !(error instanceof HttpError)) throw error;
        scope.node.logger.error(`${scope.node.label} skips the nodes after it: ${error.message}`);
        throw new ListStop();
      }
    };
  }
}
