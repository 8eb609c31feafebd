import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:net';
import { set, writeDataflow } from '../e2e/dataflow-files';
import { onHttp, post } from '../e2e/http-support';
import { Child, freePort, isListening, LOOPBACK, PROJECT_ROOT, startHost } from '../support';
import { ORDER } from './http-order';
import { interleave } from './statistics';
import type { Suite } from './suite';
import { cpuMs } from './usage';

const CONNECTIONS = 32;
const REQUEST = Buffer.from(
  `POST /test/orders HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: ${ORDER.length}\r\n\r\n${ORDER}`,
);
const END_OF_ANSWER = '"handled":"yes"}';

const BARE_ROUTE = `
require('fastify')()
  .post('/test/orders', ({ url, method, headers, body }) => ({ path: url, method, headers, body, handled: 'yes' }))
  .listen({ host: '${LOOPBACK}', port: Number(process.argv[1]) });`;

interface Server {
  port: number;
  pid: number;
}

async function startBareRoute(): Promise<Server> {
  const port = await freePort();
  const child = new Child(process.execPath, ['-e', BARE_ROUTE, String(port)], { cwd: PROJECT_ROOT });
  await child.waitFor(() => isListening(port));
  return { port, pid: child.pid };
}

/** On a bare socket, since an HTTP client would cost more than either server. */
async function keepAsking(port: number, until: number): Promise<number> {
  const socket = connect(port, LOOPBACK).setEncoding('latin1');
  let answers = 0;
  let answer = '';
  socket.on('data', (text) => {
    answer += text;
    if (answer.length > 12 && !answer.startsWith('HTTP/1.1 200'))
      return void socket.destroy(new Error(answer));
    if (!answer.endsWith(END_OF_ANSWER)) return;
    answers++;
    answer = '';
    if (performance.now() < until) socket.write(REQUEST);
    else socket.destroy();
  });
  socket.write(REQUEST);
  await once(socket, 'close');
  return answers;
}

async function round({ port, pid }: Server, milliseconds: number) {
  const [start, cpuBefore] = [performance.now(), cpuMs(pid)];
  const counts = await Promise.all(
    Array.from({ length: CONNECTIONS }, () => keepAsking(port, start + milliseconds)),
  );
  const answers = counts.reduce((sum, count) => sum + count);
  return {
    rate: (answers * 1000) / (performance.now() - start),
    cpu: ((cpuMs(pid) - cpuBefore) * 1000) / answers,
  };
}

export const httpSuite: Suite = {
  name: 'http',
  title: `FromHttpRequest@1: 1 KB of JSON in and out, on ${CONNECTIONS} connections`,
  cases: ['http-trigger'],
  async run({ quick }) {
    const file = writeDataflow({ A: [onHttp('/orders'), set('$.handled', 'yes')] });
    const servers: Server[] = await Promise.all([startHost(['run', file]), startBareRoute()]);
    for (const server of servers) {
      assert.deepEqual((await post(server, '/test/orders', JSON.parse(ORDER))).json.body, JSON.parse(ORDER));
      await round(server, quick ? 1000 : 3000);
    }
    const [host, bare] = await interleave(
      quick ? 3 : 7,
      servers.map((server) => () => round(server, 1000)),
    );
    return [
      { Figure: 'requests per second', Host: host.rate, 'Bare Fastify route': bare.rate },
      { Figure: 'CPU per request, µs', Host: host.cpu, 'Bare Fastify route': bare.cpu },
    ];
  },
};
