import type { ServerResponse } from 'node:http';

export const SAFETY_HEADERS = { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' };

/** Why a request is not served. The message goes to the client. */
export class HttpRefusal extends Error {
  override readonly name = 'HttpRefusal';

  constructor(
    readonly statusCode: number,
    message: string,
    readonly headers: Readonly<Record<string, string>> = {},
  ) {
    super(message);
  }
}

export function answerJson(
  response: ServerResponse,
  statusCode: number,
  json: string,
  headers?: HttpRefusal['headers'],
): void {
  response.writeHead(statusCode, {
    'content-type': 'application/json; charset=utf-8',
    'content-length': Buffer.byteLength(json),
    ...SAFETY_HEADERS,
    ...headers,
  });
  response.end(json);
}

export function answerRefusal(response: ServerResponse, { statusCode, message, headers }: HttpRefusal): void {
  answerJson(response, statusCode, JSON.stringify({ statusCode, message }), headers);
}
