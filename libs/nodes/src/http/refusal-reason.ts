import { ignore } from '@dataflow-host/common';
import { isSecretName, SecretMask, secrets, secretsWithin } from '@dataflow-host/dataflow';
import { charsetOf, decodeText } from '../shared/charset';
import { readUpTo } from '../shared/read-up-to';
import type { HttpRequest } from './http-request';

const MOST_BYTES = 64 * 1024;
const LONGEST_REASON = 500;
/** A header's value or a part of a path is taken for a possible key from this length on. */
const SHORTEST_KEY = 16;
const CONTENT_HEADER = /^(?:content-|accept)/;

/** The start of an answer's body on one line, without the credentials that it may repeat. Empty if it is no text. */
export async function reasonIn(response: Response, request: HttpRequest): Promise<string> {
  const text = await textOf(response).catch(ignore);
  if (!text) return '';
  const mask = new SecretMask(credentialsOf(request));
  const line = secrets
    .mask(mask.text(text))
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  const shown = [...line].slice(0, LONGEST_REASON).join('');
  return shown.length < line.length ? `${shown}…` : shown;
}

async function textOf({ body, headers }: Response): Promise<string | undefined> {
  const bytes = body && (await readUpTo(MOST_BYTES, body as AsyncIterable<Uint8Array>));
  return bytes ? decodeText(bytes, charsetOf(headers.get('content-type') ?? '')) : undefined;
}

function credentialsOf({ url, headers }: HttpRequest): string[] {
  const isLong = (text: string): boolean => text.length >= SHORTEST_KEY;
  const values = [...headers]
    .filter(([name, value]) => isSecretName(name) || (isLong(value) && !CONTENT_HEADER.test(name)))
    .flatMap(([, value]) => [value, value.replace(/^\w+ +/, '')]);
  const basic = /^Basic +(.+)/i.exec(headers.get('authorization') ?? '')?.[1] ?? '';
  const password = Buffer.from(basic, 'base64')
    .toString()
    .replace(/^[^:]*:/, '');
  const inUrl = [...url.pathname.split('/'), ...url.searchParams.values()].filter(isLong);
  return [...values, password, ...inUrl, ...secretsWithin(url.search)];
}
