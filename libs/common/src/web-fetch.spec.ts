import { once } from 'node:events';
import { createServer } from 'node:http';
import { freePort, onCleanUp } from '../../../test/support';
import { serve } from '../../../test/support/web-server';
import { NotSentError, webFetch } from './web-fetch';

describe('webFetch', () => {
  it('tells a request that was not sent from one whose answer was lost', async () => {
    const { url } = await serve(() => 'hang up');
    await expect(webFetch(`http://127.0.0.1:${await freePort()}`)).rejects.toBeInstanceOf(NotSentError);
    await expect(webFetch(url.replace('http', 'https'))).rejects.toBeInstanceOf(NotSentError);
    await expect(webFetch(url)).rejects.not.toBeInstanceOf(NotSentError);
  });

  it('lets go of an endless answer that nobody reads', async () => {
    const server = createServer((_, response) => response.write('x')).listen(0, '127.0.0.1');
    onCleanUp(() => server.close().closeAllConnections());
    await once(server, 'listening');
    const connected = once(server, 'connection');
    const response = await webFetch(`http://127.0.0.1:${(server.address() as any).port}`);
    const [socket] = await connected;
    await response.body!.cancel();
    await new Promise((closed) => socket.on('close', closed));
    expect(socket.destroyed).toBe(true);
  });

  it('goes through the proxy that the environment names, except to the hosts of NO_PROXY', async () => {
    const [proxy, direct, behind] = [await serve(), await serve(), await serve()];
    const host = (url) => new URL(url).host;
    jest.replaceProperty(process, 'env', {
      HTTP_PROXY: `me:pw@${host(proxy.url)}`,
      NO_PROXY: host(direct.url),
    });
    await jest.isolateModulesAsync(async () => {
      const { webFetch } = await import('./web-fetch');
      for (const { url } of [direct, behind]) await (await webFetch(`${url}/a?b`)).text();
    });
    jest.restoreAllMocks();
    expect(proxy.requests).toMatchObject([
      { url: `${behind.url}/a?b`, headers: { 'proxy-authorization': `Basic ${btoa('me:pw')}` } },
    ]);
    expect([direct.requests.length, behind.requests.length]).toEqual([1, 0]);
  });
});
