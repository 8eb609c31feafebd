import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onCleanUp } from './clean-up';

/**
 * A server on loopback that keeps its requests. `answer` gives `[status, body, headers]`, `'hang up'`, or nothing to
 * leave the request waiting.
 */
export async function serve(answer: (request, count) => any = () => [200, '{"n":1.0}'], port = 0) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const received = { method, url, headers, body: await text(request), time: performance.now() };
    const given = await answer(received, requests.push(received));
    if (given === 'hang up') request.socket.destroy();
    else if (given) response.writeHead(given[0], given[2]).end(given[1]);
  });
  await new Promise<void>((listening) => server.listen(port, '127.0.0.1', listening));
  onCleanUp(() => server.close().closeAllConnections());
  return { requests, url: `http://127.0.0.1:${(server.address() as any).port}` };
}
