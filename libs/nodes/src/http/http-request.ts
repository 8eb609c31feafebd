import { DataError } from '@dataflow-host/pipeline';
import { unescape } from 'node:querystring';
import type { HttpRequest } from './http-exchange';

export const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
export const HEADER_NAME_RULE = 'A header name takes letters, digits and hyphens, and no blank or colon';
const HEADER_VALUE = /^[\t -~]*$/;

/** The text is never repeated in the error, since it may hold a secret. */
export function parseHttpUrl(text: string): URL {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol)) return url;
  throw new DataError('BAD_URL', 'The URL must be whole and begin with http:// or https://');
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
    const value = written?.trim();
    if (!value) continue;
    if (!HEADER_VALUE.test(value))
      throw new DataError('BAD_HEADER', `The header '${name}' takes only printable ASCII on one line`);
    headers.append(name, value);
  }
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
