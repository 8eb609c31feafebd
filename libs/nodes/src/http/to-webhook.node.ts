import {
  NodeOptions,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  type Step,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { Max, Min } from 'class-validator';
import { checkAtLoad } from '../shared/check-at-load';
import { atOption, dotnetJson, optionalText, valuePath } from '../values';
import { AccessTokens } from './access-tokens';
import { WebhookConfiguration } from './api.configuration';
import { HttpClient } from './http-client';
import { below, type HttpRequest, httpRequest, intentOf, JSON_CONTENT, parseHttpUrl } from './http-request';
import { checkRetry, RetryOptions } from './http-retry';
import { statusList } from './make-http-request.options';

class ToWebhookOptions extends NodeOptions {
  @Option(valuePath, 'The value to send. If it is missing, `null` is sent.')
  path: Path = Path.root;

  @Option(optionalText, "The URL, or the part after the configuration's `baseUrl`.")
  uri?: string;

  @Option(
    optionalText,
    'A configuration with `url` or `baseUrl`, and `apiKey` or `oauth` if the server needs them.',
    {
      hostOnly: true,
    },
  )
  configuration?: string;

  @Option(types.text, "Sent as the header `XApiKey`. Wins over the configuration's.")
  apiKey?: string;

  @Option(types.orDefault(types.integer), 'How long to wait for the answer.')
  @Min(1)
  @Max(86_400)
  timeoutSeconds = 30;

  @Option(statusList, 'Statuses that count as success besides 2xx, such as `[409]`.', { hostOnly: true })
  acceptStatus: number[] = [];

  @Option(types.nested(RetryOptions), 'A set number of attempts, in place of waiting out an outage.', {
    hostOnly: true,
  })
  retry?: RetryOptions;
}

@PipelineNode({
  type: 'ToWebhook@1',
  summary:
    'Posts a value as JSON, and discards the answer. The run waits while the server is down. ' +
    'Any other status than 2xx fails the node.',
  options: ToWebhookOptions,
  isSink: true,
  reportsEffects: true,
})
export class ToWebhookNode implements Transformation<ToWebhookOptions> {
  constructor(private readonly tokens: AccessTokens) {}

  compile(options: ToWebhookOptions, scope: NodeScope<ToWebhookOptions>): Step {
    const { path, uri, configuration: name, timeoutSeconds, acceptStatus, retry } = options;
    if (!uri && !name) throw new Error("it needs 'uri' or 'configuration'");
    checkRetry(scope, retry);
    scope.checkFitsRun(timeoutSeconds * 1000, 'The wait for this answer', 'timeoutSeconds');
    const configuration = name ? scope.configuration(name, WebhookConfiguration) : () => undefined;
    let request: HttpRequest | undefined;
    const fixedPart = (): HttpRequest => (request ??= requestOf(options, configuration()));
    atOption(scope, name ? 'configuration' : 'uri', () => checkAtLoad(fixedPart));
    const oauth = () => configuration()?.oauth;
    const settings = { timeoutSeconds, acceptStatus, retry, oauth, isDelivery: true };
    const client = new HttpClient(scope.node, settings, this.tokens);

    return async (context) => {
      const sent = { ...fixedPart(), body: dotnetJson(context.read(path) ?? null) };
      if (context.run.withholdsSends) return context.run.wouldHave(intentOf(sent));
      await client.send(context, sent);
    };
  }
}

function requestOf({ uri, apiKey }: ToWebhookOptions, configuration?: WebhookConfiguration): HttpRequest {
  const key = ['XApiKey', apiKey ?? configuration?.apiKey] as const;
  return httpRequest('POST', urlOf(uri, configuration), [key], { text: '', type: JSON_CONTENT });
}

function urlOf(uri: string | undefined, configuration?: WebhookConfiguration): URL {
  if (!configuration) return parseHttpUrl(uri!);
  const { url, baseUrl } = configuration;
  if (uri && baseUrl) return below(baseUrl, uri);
  if (uri || !(url ?? baseUrl)) throw new Error(`it has no '${uri ? 'baseUrl' : 'url'}'`);
  return parseHttpUrl(url ?? baseUrl!);
}
