import {
  type Json,
  JsonObject,
  NodeOptions,
  type NodeScope,
  Option,
  type OptionType,
  type Path,
  PipelineNode,
  readOptions,
  type Step,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { Max, Min } from 'class-validator';
import {
  CONNECTION_HEADERS,
  HEADER_NAME,
  HEADER_NAME_RULE,
  headerValue,
  parameterAt,
} from '../http/http-request';
import { atOption } from '../values';

class HeaderFromData {
  @Option(types.path, 'Where to read the value. If it is missing, the header is left out.', {
    required: true,
  })
  valuePath!: Path;
}

const textOrPath: OptionType<string | Path> = {
  form: { kind: 'any' },
  read: (yaml, context) =>
    yaml.kind === 'map'
      ? readOptions(HeaderFromData, yaml, context).valuePath
      : types.text.read(yaml, context),
};

class RespondOptions extends NodeOptions {
  @Option(types.orDefault(types.integer), 'The status.')
  @Min(200)
  @Max(599)
  status = 200;

  @Option(
    types.path,
    'The body, as the value stands now. If it is missing, there is no body. The default is the final document.',
  )
  path?: Path;

  @Option(
    types.mapOf(textOrPath),
    'Headers: each is text, or `{valuePath: $.a}`. With a `Content-Type` other than JSON, a text body is sent as it is.',
  )
  headers = new Map<string, string | Path>();
}

@PipelineNode({
  type: 'Respond@1',
  summary:
    "Sets the status, headers and body of an HTTP trigger's answer. " +
    'The pipeline goes on, and the answer is sent when the run has succeeded. The last `Respond@1` that runs counts.',
  options: RespondOptions,
  hostOnly: true,
})
export class RespondNode implements Transformation<RespondOptions> {
  compile({ status, path, headers }: RespondOptions, scope: NodeScope<RespondOptions>): Step {
    for (const [name, value] of headers) {
      if (!HEADER_NAME.test(name)) scope.error(HEADER_NAME_RULE, 'headers');
      if (CONNECTION_HEADERS.includes(name.toLowerCase()))
        scope.error(`The host sets '${name}' itself`, 'headers');
      if (typeof value !== 'string') continue;
      atOption(scope, 'headers', () => headerValue(name, value));
      if (value.startsWith('$.'))
        scope.warn(`'${name}' is sent as written. For a path, write {valuePath: ${value}}.`, 'headers');
    }
    if (scope.hosting?.triggerTypes.some((type) => type.startsWith('FromHttpRequest@')) === false)
      scope.warn('This pipeline has no HTTP trigger, so there is nobody to respond to');

    return (context) => {
      const fields = [...headers].flatMap(([name, written]): [string, Json][] => {
        const value = headerValue(
          name,
          typeof written === 'string' ? written : parameterAt(context, written),
        );
        return value ? [[name.toLowerCase(), value]] : [];
      });
      const body = path && { value: context.read(path) };
      context.run.response = { status, headers: JsonObject.fromEntries(fields), body };
    };
  }
}
