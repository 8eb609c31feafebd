import {
  NodeOptions,
  Option,
  Path,
  PipelineNode,
  type Step,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { Max, Min } from 'class-validator';
import { dotnetJson, valuePath } from '../values';
import { exchange } from './http-exchange';
import { httpRequest, JSON_CONTENT, parseHttpUrl } from './http-request';

class ToWebhookOptions extends NodeOptions {
  @Option(valuePath, 'The value to send. If it is missing, `null` is sent.')
  path: Path = Path.root;

  @Option(types.scalarType({ kind: 'text' }, parseHttpUrl), 'The URL.', { required: true })
  uri!: URL;

  @Option(types.text, 'Sent as the header `XApiKey`.')
  apiKey?: string;

  @Option(types.orDefault(types.integer), 'How long to wait for the answer.')
  @Min(1)
  @Max(86_400)
  timeoutSeconds = 30;
}

@PipelineNode({
  type: 'ToWebhook@1',
  summary: 'Posts a value as JSON. A status other than 2xx fails the node, and the answer is discarded.',
  options: ToWebhookOptions,
})
export class ToWebhookNode implements Transformation<ToWebhookOptions> {
  compile({ path, uri, apiKey, timeoutSeconds }: ToWebhookOptions): Step {
    const request = httpRequest('POST', uri, [['XApiKey', apiKey]], { text: '', type: JSON_CONTENT });
    return async (context) => {
      if (context.run.withholdsSends) return;
      const body = dotnetJson(context.read(path) ?? null);
      await exchange(context.run, { ...request, body }, { timeoutSeconds, isDelivery: true });
    };
  }
}
