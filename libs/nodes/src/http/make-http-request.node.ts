import {
  type DataContext,
  isContainer,
  JsonNumber,
  JsonObject,
  ListStop,
  type NodeScope,
  PipelineNode,
  type Step,
  type Transformation,
} from '@dataflow-host/pipeline';
import { atOption, writerFor } from '../values';
import { AccessTokens } from './access-tokens';
import { ApiConfiguration } from './api.configuration';
import { compileRequest, hasHostFromData } from './compile-request';
import { answerText, type HttpAnswer, jsonIn } from './http-answer';
import { HttpClient } from './http-client';
import { HttpError } from './http-error';
import { gatherPages } from './http-paging';
import { intentOf } from './http-request';
import { checkRetry, RetryOptions } from './http-retry';
import { MakeHttpRequestOptions as Options } from './make-http-request.options';

const DEFAULT_TIMEOUT_SECONDS = 100;
const HARMLESS_METHODS = ['GET', 'HEAD', 'OPTIONS'];

@PipelineNode({
  type: 'MakeHttpRequest@1',
  summary:
    'Sends an HTTP request and writes the answer. The run waits while the server is down. ' +
    'Any other status than 2xx fails the node. A dry run sends only GET, HEAD and OPTIONS.',
  options: Options,
  isSink: true,
  reportsEffects: true,
})
export class MakeHttpRequestNode implements Transformation<Options> {
  constructor(private readonly tokens: AccessTokens) {}

  compile(options: Options, scope: NodeScope<Options>): Step {
    const { paging, apiConfiguration, onHttpError, maxResponseBytes: maxBytes } = options;
    checkOptions(options, scope);
    const api = apiConfiguration
      ? atOption(scope, 'apiConfiguration', () => scope.configuration(apiConfiguration, ApiConfiguration))
      : undefined;
    const requestFor = compileRequest(options, scope, api);
    const write = writerFor(options, scope);
    const settings = {
      timeoutSeconds: options.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
      acceptStatus: options.acceptStatus,
      maxBytes,
      hasHostFromData: hasHostFromData(options),
      // Whoever says what is to happen after an error wants to hear of it, and not to wait.
      retry: options.retry ?? (onHttpError && new RetryOptions()),
      cacheForMs: options.cacheFor,
      oauth: () => api?.().oauth,
    };
    const client = new HttpClient(scope.node, settings, this.tokens);

    const store = (context: DataContext, answer: HttpAnswer): void => {
      const { responseFormat, contentLengthTargetPath, statusTargetPath, targetPath } = options;
      if (statusTargetPath && targetPath.isRoot && answer.bytes.length === 0)
        write(context, JsonObject.empty);
      else if (responseFormat === 'Base64') {
        write(context, answer.bytes.toString('base64'));
        if (contentLengthTargetPath)
          context.set(contentLengthTargetPath, JsonNumber.integer(answer.bytes.length));
      } else {
        const text = answerText(answer);
        const json = responseFormat === 'Auto' ? (jsonIn(text) ?? null) : null;
        write(context, isContainer(json) ? json : text);
      }
      if (statusTargetPath) context.set(statusTargetPath, JsonNumber.integer(answer.status));
    };

    return async (context) => {
      const request = requestFor(context);
      if (context.run.withholdsSends && !HARMLESS_METHODS.includes(request.method))
        return context.run.wouldHave(intentOf(request));
      try {
        if (!paging) store(context, await client.send(context, request));
        else
          write(context, await gatherPages(request, paging, maxBytes, (next) => client.send(context, next)));
      } catch (error) {
        if (onHttpError !== 'LogAndStop' || !(error instanceof HttpError)) throw error;
        scope.node.logger.error(`${scope.node.label} skips the nodes after it: ${error.message}`);
        throw new ListStop();
      }
    };
  }
}

function checkOptions(options: Options, scope: NodeScope<Options>): void {
  const { paging, statusTargetPath, targetPath, timeoutSeconds } = options;
  if (paging && (options.responseFormat === 'Base64' || options.contentLengthTargetPath))
    scope.error(
      "'paging' writes an array, so it cannot go with Base64 or 'contentLengthTargetPath'",
      'paging',
    );
  if (paging && (statusTargetPath || options.acceptStatus.length > 0))
    scope.error(
      "'paging' gets many answers, so it cannot go with 'acceptStatus' or 'statusTargetPath'",
      'paging',
    );
  if (options.cacheFor && !HARMLESS_METHODS.includes(options.method))
    scope.error(`'cacheFor' would keep a ${options.method} from being sent. Use it with GET.`, 'cacheFor');
  if (statusTargetPath && targetPath.isRoot)
    scope.warn(
      "The answer replaces the document, so the status fits only if that is a JSON object. Set 'targetPath' too.",
      'statusTargetPath',
    );
  checkRetry(scope, options.retry);
  if (timeoutSeconds) scope.checkFitsRun(timeoutSeconds * 1000, 'The wait for this answer', 'timeoutSeconds');
  if (!options.onHttpError)
    scope.noteForDotnet(
      "After an HTTP error a .NET adapter stops without failing, unless 'onHttpError: Throw' is set",
    );
}
