import { once } from 'node:events';
import { createServer, type Socket } from 'node:net';
import { freePort, LOOPBACK, onCleanUp, PROJECT_ROOT, spawnHost, waitFor } from '../support';

/** Notes all that it is sent. */
async function startGateway(port: number) {
  const gateway = { received: '', sockets: [] as Socket[] };
  const server = createServer((socket) => {
    gateway.sockets.push(socket.on('error', () => {}).on('data', (chunk) => (gateway.received += chunk)));
  });
  await once(server.listen(port, LOOPBACK), 'listening');
  onCleanUp(async () => void server.close());
  return gateway;
}

it('runs the connector example, which acknowledges only what its sink has written', async () => {
  const [inPort, outPort] = [await freePort(), await freePort()];
  const example = `${PROJECT_ROOT}/examples/connector`;
  const host = await spawnHost(['run', example, '--plugin', `${example}/plugin.mjs`], {
    IN_PORT: `${inPort}`,
    OUT_PORT: `${outPort}`,
  });
  await host.waitForLog('FromGateway@1 is paused');
  const source = await startGateway(inPort);
  await waitFor(() => source.sockets.length === 1);
  source.sockets[0].write('1 {"sensor":"a","v":1.50}\n2 {cut\n3 {"v":2}\n');
  await host.waitForLog('ToGateway@1 is paused');
  expect(source.received).toBe('');

  const sink = await startGateway(outPort);
  await waitFor(() => source.received.includes('ack 3\n'));
  source.sockets[0].destroy();
  await waitFor(() => source.sockets.length === 2);
  source.sockets[1].write('4 {"sensor":"b"}\n');
  await waitFor(() => source.received.includes('ack 4\n') && sink.received.includes('"b"'));
  expect(sink.received).toBe('{"sensor":"a","v":1.50}\n{"sensor":"b"}\n');
  expect((await host.kill('SIGTERM')).code).toBe(0);
});
