// A small ERP with the faults of a large one. By itself it listens on port 8090: node erp.mjs
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const LOGIN = `Basic ${btoa('shop:demo-secret')}`;
const CUSTOMERS = ['north', 'south'];
const ARTICLES = ['M6', 'M8', 'M10'];

export async function startErp(port) {
  const bookings = [];
  let token;
  let requests = 0;
  let isLocked = true;

  function book(order) {
    if (!ARTICLES.includes(order.article)) return [422, { error: `There is no article ${order.article}` }];
    if (order.article === 'M10' && isLocked) {
      isLocked = false;
      return [500, { error: 'The stock of M10 is being counted' }];
    }
    // Like many an API, it would book the same order twice.
    bookings.push(order);
    if (bookings.length === 2) token = undefined;
    return [201, { number: bookings.length }];
  }

  async function answer(request) {
    const { url, headers } = request;
    if (url === '/token') {
      if (headers.authorization !== LOGIN) return [401, { error: 'invalid_client' }];
      return [200, { access_token: (token ??= randomUUID()), expires_in: 3600 }];
    }
    if (!token || headers.authorization !== `Bearer ${token}`) return [401, { error: 'Log in again' }];
    if (++requests === 1) return [503, { error: 'Starting up' }];
    if (requests === 6) return [429, { error: 'Too many requests' }, { 'retry-after': '1' }];
    if (url === '/api/orders') return book(await json(request));
    const id = url.replace('/api/customers/', '');
    return CUSTOMERS.includes(id) ? [200, { id }] : [404, { error: 'No such customer' }];
  }

  const server = createServer(async (request, response) => {
    const [status, body, headers] = await answer(request).catch(() => [400, { error: 'Not JSON' }]);
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return { url: `http://127.0.0.1:${server.address().port}`, bookings, server };
}

if (process.argv[1] === import.meta.filename) console.log(`The ERP is at ${(await startErp(8090)).url}`);
