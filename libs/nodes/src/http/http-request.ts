import { type DataContext, DataError, type Intent, isContainer, type Path } from '@dataflow-host/pipeline';
import { unescape } from 'node:querystring';
import { keyText, wrongType } from '../values';

export interface HttpRequest {
  readonly method: string;
  readonly url: URL;
  readonly headers: Headers;
  readonly body?: string;
}

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
export const HEADER_NAME_RULE = 'A header name takes letters, digits and hyphens, and no blank or colon';
const HEADER_VALUE = /^[\t -~]*$/;
/** These describe the connection and the body's framing, so a pipeline cannot set them. */
export const CONNECTION_HEADERS = [
  'connection',
  'content-length',
  'expect',
  'keep-alive',
  'transfer-encoding',
  'upgrade',
];
export const WHOLE_URL = /^\s*[a-z][a-z\d+.-]*:\/\//i;

/** Whether the server does the same for the request sent twice as for the request sent once. */
export function isIdempotent({ method, headers }: HttpRequest): boolean {
  return (method !== 'POST' && method !== 'PATCH') || headers.has('idempotency-key');
}

/** What a dry run shows of a request that it does not send. The path, the query and the headers may hold secrets. */
export function intentOf({ method, url, body }: HttpRequest): Intent {
  return { method, url: url.origin, body };
}

/** The text is never repeated in the error, since it may hold a secret. */
export function parseHttpUrl(text: string): URL {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new DataError('BAD_URL', 'The URL must be whole and begin with http:// or https://');
}

/** A configuration's credentials go only to what lies below its base. */
export function below(baseUrl: string, relative: string): URL {
  const base = parseHttpUrl(baseUrl.replace(/\/?$/, '/'));
  const url = parseHttpUrl(base.href + relative.replace(/^\/+/, ''));
  if (!WHOLE_URL.test(relative) && url.href.startsWith(base.href)) return url;
  throw new DataError('BAD_URL', "The URL must lie below the configuration's baseUrl, and not repeat it");
}

/** A value of the document as text for a header or a URL. Undefined if it is missing or null. */
export function parameterAt(context: DataContext, path: Path): string | undefined {
  const found = context.read(path) ?? null;
  if (isContainer(found)) throw wrongType(path, found, 'a single value');
  return found === null ? undefined : keyText(found);
}

/** Empty for a blank one. The text is never repeated in the error. */
export function headerValue(name: string, written = ''): string {
  const value = written.trim();
  if (HEADER_VALUE.test(value)) return value;
  throw new DataError('BAD_HEADER', `The header '${name}' takes only printable ASCII on one line`);
}

/** Blank headers are left out. A user and password in the URL become Basic authentication. */
export function httpRequest(
  method: string,
  address: URL,
  fields: readonly (readonly [name: string, value: string | undefined])[],
  content?: { readonly text: string; readonly type: string },
): HttpRequest {
  const headers = new Headers();
  for (const [name, written] of fields) {
    const value = headerValue(name, written);
    if (value) headers.append(name, value);
  }
  for (const name of CONNECTION_HEADERS) headers.delete(name);
  if (content && !headers.has('content-type')) headers.set('content-type', content.type);

  const url = new URL(address);
  if ((url.username || url.password) && !headers.has('authorization')) {
    const login = Buffer.from(unescape(`${url.username}:${url.password}`));
    headers.set('authorization', `Basic ${login.toString('base64')}`);
  }
  url.username = url.password = '';
  return { method, url, headers, body: content?.text };
}

export const JSON_CONTENT = 'application/json; charset=utf-8';
