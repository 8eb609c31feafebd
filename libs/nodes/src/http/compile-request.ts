import {
  type DataContext,
  DataError,
  type Json,
  JsonObject,
  type NodeScope,
  placeOf,
} from '@dataflow-host/pipeline';
import { atOption, codecs, dotnetJson, keyText, notSet, requireAs } from '../values';
import type { ApiConfiguration } from './api.configuration';
import { jsonIn } from './http-answer';
import {
  below,
  HEADER_NAME,
  HEADER_NAME_RULE,
  type HttpRequest,
  httpRequest,
  JSON_CONTENT,
  parameterAt,
  parseHttpUrl,
  WHOLE_URL,
} from './http-request';
import type { MakeHttpRequestOptions as Options, Parameter } from './make-http-request.options';

const PLACEHOLDER = /\{([^{}]*)\}/g;

/** Checks what MakeHttpRequest@1 is to send, and returns the way to build it from a document. */
export function compileRequest(
  options: Options,
  scope: NodeScope<Options>,
  api?: () => ApiConfiguration,
): (context: DataContext) => HttpRequest {
  const { method, urlPath, pathParameters, headerParameters } = options;
  checkParameters(options, scope);
  if (api && scope.isInDataflow) checkCredentials(options, api(), scope);
  const contentOf = compileContent(options, scope);

  return (context) => {
    const url = fillIn(options.url ?? requireAs(codecs.String, context, urlPath!), pathParameters, context);
    const headers = headerParameters.map((header) => [header.name, valueOf(header, context)] as const);
    if (!api) return httpRequest(method, parseHttpUrl(url), headers, contentOf(context));
    const { baseUrl, apiKey } = api();
    if (apiKey) headers.push([options.authHeaderName, options.authHeaderValuePrefix + apiKey]);
    return httpRequest(method, below(baseUrl, url), headers, contentOf(context));
  };
}

export function hasHostFromData({ url, apiConfiguration }: Options): boolean {
  return !apiConfiguration && (url === undefined || /^[^/]*\/\/[^/?#]*\{/.test(url));
}

function checkCredentials(
  options: Options,
  { apiKey, oauth }: ApiConfiguration,
  scope: NodeScope<Options>,
): void {
  const taken = [apiKey && options.authHeaderName.toLowerCase(), oauth && 'authorization'];
  if (oauth && taken[0] === taken[1])
    scope.error(
      "The configuration's 'apiKey' and 'oauth' would both set Authorization. Remove one, or set 'authHeaderName'.",
      'apiConfiguration',
    );
  for (const header of options.headerParameters) {
    if (taken.includes(header.name.toLowerCase()))
      scope.error(`The header '${header.name}' is set by 'apiConfiguration'`, placeOf(header, 'name'));
  }
  if (oauth || !apiKey)
    scope.noteForDotnet("A .NET adapter needs an 'apiKey' and has no 'oauth'", 'apiConfiguration');
}

function checkParameters(options: Options, scope: NodeScope<Options>): void {
  const { url, pathParameters, headerParameters, apiConfiguration } = options;
  if (!url && !options.urlPath) scope.error("MakeHttpRequest@1 needs 'url' or 'urlPath'");
  else if (url && apiConfiguration && WHOLE_URL.test(url))
    scope.error("With 'apiConfiguration', the url is the part after its baseUrl, such as /orders", 'url');
  else if (url && !apiConfiguration)
    atOption(scope, 'url', () => parseHttpUrl(url.replace(PLACEHOLDER, '1')));

  for (const parameter of [...pathParameters, ...headerParameters]) {
    if (parameter.value === undefined && !parameter.valuePath)
      scope.error(`The parameter '${parameter.name}' needs 'value' or 'valuePath'`, placeOf(parameter));
  }
  for (const header of headerParameters)
    if (!HEADER_NAME.test(header.name)) scope.error(HEADER_NAME_RULE, placeOf(header, 'name'));
  if (pathParameters.length > 0)
    scope.noteForDotnet('A .NET adapter puts parameters into the URL unescaped', 'pathParameters');
}

function valueOf({ value, valuePath }: Parameter, context: DataContext): string | undefined {
  return value ?? parameterAt(context, valuePath!);
}

function fillIn(template: string, parameters: readonly Parameter[], context: DataContext): string {
  const queryStart = template.search(/[?#]|$/);
  return template.replace(PLACEHOLDER, (placeholder, name: string, at: number) => {
    const parameter = parameters.find((other) => other.name.toLowerCase() === name.toLowerCase());
    if (!parameter) return placeholder;
    const value = valueOf(parameter, context);
    if (value === undefined) throw notSet(parameter.valuePath!, context.read(parameter.valuePath!));
    // No escape keeps these from naming another resource.
    if (at < queryStart && /^\.{0,2}$/.test(value))
      throw new DataError('BAD_URL', `The parameter '${name}' cannot be '${value}' within a URL's path`);
    return encodeURIComponent(value);
  });
}

type Content = Parameters<typeof httpRequest>[3];

function compileContent(options: Options, scope: NodeScope<Options>): (context: DataContext) => Content {
  const { method, body, bodyPath, bodyContentType } = options;
  if (method === 'GET' || method === 'HEAD') return () => undefined;
  const isJson = bodyContentType === 'application/json';
  const form = (value: Json | undefined): Content => ({ text: formText(value), type: bodyContentType });
  if (body !== undefined) {
    const content = isJson
      ? { text: body, type: JSON_CONTENT }
      : atOption(scope, 'body', () => form(jsonIn(body)));
    return () => content;
  }
  return (context) => {
    const value = bodyPath && context.read(bodyPath);
    if (value === undefined) return undefined;
    return isJson ? { text: dotnetJson(value), type: JSON_CONTENT } : form(value);
  };
}

function formText(value: Json | undefined): string {
  if (!(value instanceof JsonObject)) throw new DataError('WRONG_TYPE', 'A form body must be a JSON object');
  const fields = new URLSearchParams();
  for (const [name, member] of value.entries()) if (member !== null) fields.append(name, keyText(member));
  return fields.toString();
}
