import {
  Option,
  type OptionType,
  type Path,
  TargetOptions,
  type TargetPath,
  types,
} from '@dataflow-host/pipeline';
import { IsNotEmpty, Matches, Max, Min } from 'class-validator';
import { optionalText, optionalValuePath, unlessBlank } from '../values';
import { PagingOptions } from './http-paging';
import { HEADER_NAME, HEADER_NAME_RULE } from './http-request';
import { RetryOptions } from './http-retry';

const METHODS = ['GET', 'POST', 'PUT', 'DELETE', 'PATCH', 'HEAD', 'OPTIONS'] as const;
const BODY_TYPES = ['application/json', 'application/x-www-form-urlencoded'] as const;
const RESPONSE_FORMATS = ['Auto', 'Text', 'Base64'] as const;
const ON_ERROR = ['LogAndStop', 'Throw'] as const;

const status: OptionType<number> = {
  ...types.integer,
  read(yaml, context) {
    const code = types.integer.read(yaml, context);
    if (code < 200 || code > 599) throw new Error(`${code} is not an HTTP status from 200 to 599`);
    return code;
  },
};

export const statusList = types.listOf(status);

export class Parameter {
  @Option(types.text, 'The name.', { required: true })
  @IsNotEmpty()
  name!: string;

  @Option(optionalText, 'The value. Wins over `valuePath`.')
  value?: string;

  @Option(optionalValuePath, 'Where to read the value: text, a number or a boolean.')
  valuePath?: Path;
}

export class MakeHttpRequestOptions extends TargetOptions {
  @Option(types.choice(METHODS), 'The HTTP method.')
  method: (typeof METHODS)[number] = 'GET';

  @Option(optionalText, 'The URL, or with `apiConfiguration` the part after its base. Wins over `urlPath`.')
  url?: string;

  @Option(optionalValuePath, 'Where to read the URL.')
  urlPath?: Path;

  @Option(types.listOf(types.nested(Parameter)), 'Each replaces `{name}` in the URL, percent-encoded.')
  pathParameters: Parameter[] = [];

  @Option(types.listOf(types.nested(Parameter)), 'Headers. Those without a value are left out.')
  headerParameters: Parameter[] = [];

  @Option(optionalText, 'The body. Wins over `bodyPath`. GET and HEAD send none.')
  body?: string;

  @Option(optionalValuePath, 'The value to send as the body. If it is missing, none is sent.')
  bodyPath?: Path;

  @Option(types.choice(BODY_TYPES), 'A form is made from the members of a JSON object, except null ones.')
  bodyContentType: (typeof BODY_TYPES)[number] = 'application/json';

  @Option(
    types.choice(RESPONSE_FORMATS),
    '`Auto` stores a JSON object or array as such, and all else as text.',
  )
  responseFormat: (typeof RESPONSE_FORMATS)[number] = 'Auto';

  @Option(unlessBlank(types.targetPath), 'With `Base64`, where the number of bytes goes.')
  contentLengthTargetPath?: TargetPath;

  @Option(statusList, 'Statuses that count as success besides 2xx, such as `[404, 409]`.', { hostOnly: true })
  acceptStatus: number[] = [];

  @Option(unlessBlank(types.targetPath), "Where the answer's status goes, as a number.", { hostOnly: true })
  statusTargetPath?: TargetPath;

  @Option(types.duration, 'How long the answer to a GET is used again for the same URL and headers.', {
    hostOnly: true,
  })
  cacheFor?: number;

  @Option(
    types.choice(ON_ERROR),
    'If it is set, an outage is an error too. `Throw` fails the run. `LogAndStop` skips the rest of the list that the node is in; a loop round then has no result.',
  )
  onHttpError?: (typeof ON_ERROR)[number];

  @Option(types.integer, 'The limit for each attempt. The default is 100.')
  @Min(1)
  @Max(86_400)
  timeoutSeconds?: number;

  @Option(types.orDefault(types.integer), 'The largest answer, or all pages together.', { hostOnly: true })
  @Min(1)
  @Max(256 * 1024 * 1024)
  maxResponseBytes = 64 * 1024 * 1024;

  @Option(types.nested(RetryOptions), 'A set number of attempts, in place of waiting out an outage.')
  retry?: RetryOptions;

  @Option(types.nested(PagingOptions), 'Fetches page after page, and writes their items as one array.')
  paging?: PagingOptions;

  @Option(optionalText, 'A configuration with `baseUrl`, and `apiKey` or `oauth` if the API needs them.')
  apiConfiguration?: string;

  @Option(types.orDefault(types.text), 'The header for the key of `apiConfiguration`.')
  @Matches(HEADER_NAME, { message: HEADER_NAME_RULE })
  authHeaderName = 'Authorization';

  @Option(types.text, 'What goes before the key, such as `Bearer` and a blank.')
  authHeaderValuePrefix = '';
}
