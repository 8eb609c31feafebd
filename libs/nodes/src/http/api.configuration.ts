import { Option, types } from '@dataflow-host/pipeline';
import { IsNotEmpty, Matches } from 'class-validator';
import { optionalText } from '../values';

const HTTP_URL = /^https?:\/\/[^\s/?#]\S*$/i;

export class OAuthSettings {
  @Option(types.text, 'The token endpoint.', { required: true })
  @Matches(HTTP_URL, { message: 'The tokenUrl must begin with http:// or https://' })
  tokenUrl!: string;

  @Option(types.text, "The client's id.", { required: true })
  @IsNotEmpty()
  clientId!: string;

  @Option(types.text, "The client's secret.", { required: true })
  @IsNotEmpty()
  clientSecret!: string;

  @Option(optionalText, 'The scopes to ask for, with blanks between.')
  scope?: string;

  @Option(types.mapOf(types.text), 'Further fields of the token request, such as `audience`.')
  parameters = new Map<string, string>();
}

class Credentials {
  @Option(types.text, 'The key, if the API has one.')
  @IsNotEmpty()
  apiKey?: string;

  @Option(types.nested(OAuthSettings), "Gets a bearer token by OAuth's client credentials grant.")
  oauth?: OAuthSettings;
}

export class ApiConfiguration extends Credentials {
  @Option(types.text, 'What every URL begins with.', { required: true })
  @Matches(/^https?:\/\/[^?#]+$/i, {
    message: 'The baseUrl must begin with http:// or https:// and have no query',
  })
  baseUrl!: string;
}

export class WebhookConfiguration extends Credentials {
  @Option(types.text, 'The whole URL.')
  @Matches(HTTP_URL, { message: 'The url must begin with http:// or https://' })
  url?: string;

  @Option(types.text, "Instead of `url`: what goes before the node's `uri`.")
  @Matches(HTTP_URL, { message: 'The baseUrl must begin with http:// or https://' })
  baseUrl?: string;
}
