import { once } from 'node:events';
import { appendFileSync } from 'node:fs';
import { createServer, type IncomingHttpHeaders, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer, text } from 'node:stream/consumers';
import { stringify } from 'yaml';
import { type Host, LOOPBACK, onCleanUp } from '../support';

export const onHttp = (path: string, options = {}) => ({
  type: 'FromHttpRequest@1',
  method: 'POST',
  path,
  ...options,
});

export function withConfigurations(file: string, configurations: object): string {
  appendFileSync(file, stringify({ configurations }));
  return file;
}

export interface Asking {
  method?: string;
  headers?: Record<string, string | string[]>;
  body?: string | Buffer;
}

/** Unlike `fetch`, this sends any header as written, `Host` included. */
export async function ask(
  { port }: Pick<Host, 'port'>,
  path: string,
  { method, headers, body }: Asking = {},
) {
  const [response] = await once(
    request({ host: LOOPBACK, port, path, method, headers }).end(body),
    'response',
  );
  const content = await text(response);
  return {
    status: response.statusCode as number,
    headers: response.headers as IncomingHttpHeaders,
    text: content,
    get json() {
      return JSON.parse(content);
    },
  };
}

export const post = (host: Pick<Host, 'port'>, path: string, value: unknown = {}, headers = {}) =>
  ask(host, path, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: JSON.stringify(value),
  });

/** A server that keeps what it is sent. While `gate` is pending it does not answer. */
export async function startRecorder() {
  const requests: { url: string; headers: IncomingHttpHeaders; body: Buffer }[] = [];
  const recorder = { url: '', requests, gate: Promise.resolve() };
  const server = createServer(async (incoming, response) => {
    requests.push({ url: incoming.url!, headers: incoming.headers, body: await buffer(incoming) });
    await recorder.gate;
    response.end();
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  onCleanUp(async () => server.close().closeAllConnections());
  recorder.url = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  return recorder;
}
