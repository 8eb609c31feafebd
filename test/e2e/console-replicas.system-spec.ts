import { once } from 'node:events';
import { createServer, request } from 'node:http';
import type { AddressInfo } from 'node:net';
import { eventually, type Host, LOOPBACK, newVhost, onCleanUp, startHost } from '../support';
import { startBrowser } from './console-page';
import { onEvent, send, toInt, writeDataflow } from './dataflow-files';
import { ask, onHttp, post } from './http-support';

const PREFIX = '/ops/flows';
const TOKEN = 'a-token-for-three';
const bearer = { authorization: `Bearer ${TOKEN}` };

/** Sends each request under the prefix to the next host, whether or not that is alive. */
async function startBalancer(hosts: Host[]): Promise<string> {
  let turn = 0;
  const server = createServer((incoming, response) => {
    const { url = '', method, headers } = incoming;
    if (!url.startsWith(`${PREFIX}/`)) return void response.writeHead(404).end();
    const target = {
      host: LOOPBACK,
      port: hosts[turn++ % hosts.length].port,
      path: url.slice(PREFIX.length),
    };
    const forwarded = request({ ...target, method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(forwarded).on('error', () => response.writeHead(502).end('<h1>Bad Gateway</h1>'));
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  onCleanUp(async () => server.close().closeAllConnections());
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}${PREFIX}/`;
}

// One visit: each test goes on from where the last one ended.
describe('the console of three replicas, behind a round-robin proxy and a path prefix', () => {
  let ui, page, hosts: Host[];
  const order = (host: Host, id: string, n: unknown) => post(host, '/test/orders', { id, n }, bearer);

  beforeAll(async () => {
    const file = writeDataflow({
      A: { nodes: [onHttp('/orders'), send('B', { path: '$.body' })], businessKey: '$.body.id' },
      B: { nodes: [onEvent, toInt('$.n')], businessKey: '$.id' },
    });
    const args = ['run', file, '--broker', await newVhost(), '--token', TOKEN];
    [ui, ...hosts] = await Promise.all([startBrowser(), startHost(args), startHost(args), startHost(args)]);
    page = ui.page;
    await page.goto(await startBalancer(hosts));
    await page.getByLabel('Token').fill(TOKEN);
    await page.keyboard.press('Enter');
  });

  it("adds up their counts, shows a rate, and has each one's share", async () => {
    await ui.expectText(ui.region('Summary'), /Idle[^]*3 replicas/);
    for (const [index, host] of hosts.entries())
      for (let count = 0; count <= index; count++) await order(host, `order-${index}-${count}`, 1);
    await order(hosts[0], '4711', 'many');
    await ui.expectFigures(ui.card('A'), '7 / 7 / 0');
    await ui.expectFigures(ui.card('B'), '7 / 6 / 1');
    await ui.expectText(ui.region('Summary'), 'Data is flowing');
    await ui.openTab('A', 'Replicas');
    const inputs = page.getByRole('table', { name: 'Shares' }).locator('td:nth-child(3)');
    await eventually(async () => expect((await inputs.allTextContents()).sort()).toEqual(['2', '2', '3']));
  });

  it('follows an order through pipelines and replicas, before and after it is mended', async () => {
    await ui.openTab('B', 'Set aside');
    await page
      .getByRole('list', { name: 'Set-aside messages' })
      .getByRole('button', { name: /many/ })
      .click();
    await ui.button('Mend').click();
    await page.getByLabel('Mended content as JSON').fill('{"id": "4711", "n": 2}');
    await ui.button('Replay mended').click();
    await ui.expectFigures(ui.card('B'), '8 / 7 / 1');
    await page.getByLabel('Business key or trace id').fill('4711');
    await page.keyboard.press('Enter');
    await ui.expectText(
      ui.region('Search results'),
      /\sA\s[^]*succeeded[^]*\sB\s[^]*failed[^]*\sB\s[^]*succeeded/,
    );
  });

  it('pauses all of them', async () => {
    await ui.card('B').click();
    await ui.button('Pause').click();
    for (const host of hosts)
      await eventually(async () =>
        expect((await ask(host, '/api/pipelines/B', { headers: bearer })).json.replica.state).toBe('paused'),
      );
    await order(hosts[1], '4712', 1);
    await ui.expectText(ui.region('Summary'), /Paused at B[^]*1 event waiting/);
  });

  it('shows one that has died as silent, and stays live', async () => {
    hosts[2].process.kill('SIGKILL');
    await ui.expectText(ui.region('Summary'), /has been silent since[^]*3 replicas · 1 silent/);
    expect(ui.faults).toEqual([]);
  });
});
