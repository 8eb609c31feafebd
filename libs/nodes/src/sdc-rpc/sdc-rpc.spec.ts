import { createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { fromPlain, parseDocument, RunOrder, stringifyJson, toPlain } from '@dataflow-host/pipeline';
import { Logger } from '@nestjs/common';
import { HandBackError } from '@dataflow-host/common';
import { loadPipeline, newRun } from '../../../../test/engine/run-pipeline';
import { createCertificates, freePort, onCleanUp, startProxy, waitFor } from '../../../../test/support';
import { compressFramed } from './snappy-frames';

const ID = 'the-right-secret';
const MARKER = Buffer.of(0xa1);

/** A FromSdcRpc@1 whose runs are noted, and last as long as `onRun`. */
async function startReceiver({
  port = 0,
  members = '',
  options = '',
  onRun = async (): Promise<unknown> => 0,
} = {}) {
  port ||= await freePort();
  const { triggers } = await loadPipeline(
    `triggers: [{ type: FromSdcRpc@1, configuration: rpc, ${options} }]`,
    {
      configurations: `rpc: { rpcId: ${ID}, port: ${port}, bind: "", ${members} }`,
    },
  );
  const runs: any[] = [];
  const run = (request) => (runs.push({ ...request, ...(toPlain(request.input) as object) }), onRun());
  const source = await (triggers[0].source as any)({ concurrency: 1, run });
  onCleanUp(() => source.close());
  const post = (body, headers = {}) =>
    fetch(`http://127.0.0.1:${port}/ipc/v1`, {
      method: 'POST',
      body,
      duplex: 'half',
      headers: { 'X-SDC-APPLICATION-ID': ID, 'Content-Type': 'application/binary', ...headers },
    }).then(({ status }) => status);
  return { port, runs, source, post, records: () => runs.flatMap(({ records }) => records) };
}

async function loadSender(ports, { members = `rpcId: ${ID}`, options = '' } = {}) {
  const pipeline = await loadPipeline(
    `transformations: [{ type: ToSdcRpc@1, configuration: rpc, ${options} }]`,
    {
      configurations: `rpc: { receivers: "${ports.map((port) => `127.0.0.1:${port}`).join(', ')}", ${members} }`,
    },
  );
  onCleanUp(() => pipeline.close());
  const send = (records, run = newRun()) =>
    pipeline.execute(fromPlain({ records }), run).then(() => run.records.rejected);
  /** Why a send does not get through. */
  const outage = async () => {
    const run = newRun();
    const sent = send([1], run);
    const reason = await waitFor(() => pipeline.nodes[0].outage);
    run.interrupt('stopping');
    await expect(sent).rejects.toThrow(HandBackError);
    return reason;
  };
  return { pipeline, send, outage, node: pipeline.nodes[0] };
}

function gate() {
  let open!: () => void;
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { open, onRun: () => opened };
}

describe('ToSdcRpc@1 and FromSdcRpc@1', () => {
  it.each([true, false])(
    'pass records with compression: %s, under the same key when sent again',
    async (compression) => {
      const receiver = await startReceiver();
      const { send } = await loadSender([receiver.port], { options: `compression: ${compression}` });
      for (const records of [[{ a: 1 }, { b: 'é' }], [{ a: 1 }, { b: 'é' }], [3]]) await send(records);
      const [first, again, other] = receiver.runs;
      expect(first).toMatchObject({ records: [{ a: 1 }, { b: 'é' }], recordCount: 2, key: again.key });
      expect(other.key).not.toBe(first.key);
    },
  );

  it('wait for a slow pipeline without sending again, even while the receiver stops', async () => {
    const { open, onRun } = gate();
    const receiver = await startReceiver({ onRun });
    const { send, node } = await loadSender([receiver.port], { options: 'pingTimeoutSeconds: 1' });
    const sent = send([1]);
    await waitFor(() => receiver.runs.length);
    const closed = receiver.source.close();
    expect(await receiver.post(MARKER)).toBe(410);
    expect(await Promise.race([sent, sleep(2200, 'waiting')])).toBe('waiting');
    expect(node.outage).toBeUndefined();
    open();
    await Promise.all([sent, closed]);
    expect(receiver.records()).toEqual([1]);
  });

  it('let batches wait unread while the pipeline is busy', async () => {
    const { open, onRun } = gate();
    const receiver = await startReceiver({ onRun });
    const { send, node } = await loadSender([receiver.port]);
    const sent = Promise.all([1, 2, 3, 4, 5].map((n) => send([n])));
    await waitFor(() => receiver.runs.length === 2);
    await sleep(100);
    expect([receiver.runs.length, node.outage]).toEqual([2, undefined]);
    open();
    await sent;
    expect(receiver.records().sort()).toEqual([1, 2, 3, 4, 5]);
  });

  it('keep the order of a stream of batches, without waiting for each to be committed', async () => {
    const { open, onRun } = gate();
    const receiver = await startReceiver({ onRun });
    const { send } = await loadSender([receiver.port], { options: 'compression: false' });
    const order = new RunOrder(true);
    const sent = [[1, 'x'.repeat(5_000_000)], [2]].map((records) => send(records, newRun({ order })));
    await waitFor(() => receiver.runs.length === 2);
    open();
    await Promise.all(sent);
    expect(receiver.runs.map(({ records }) => records[0])).toEqual([1, 2]);
  });

  it("take Data Collector's 500 for a record over its limit as that record's fault", async () => {
    const port = await freePort();
    const collector = createServer(async (request, response) => {
      const isOver = (await text(request)).includes('huge');
      response.writeHead(isOver ? 500 : 200).end(isOver ? '<pre>ObjectLengthException: too long</pre>' : '');
    }).listen(port, '127.0.0.1');
    onCleanUp(async () => void collector.close());
    const { send } = await loadSender([port], { options: 'compression: false' });
    expect(await send(['a', 'huge', 'b'])).toMatchObject([{ code: 'RECORD_TOO_LARGE', record: 'huge' }]);
  });

  it('wait for a receiver that starts later, and make no error record', async () => {
    const port = await freePort();
    const { send, node } = await loadSender([port]);
    const sent = send([1]);
    expect(await waitFor(() => node.outage)).toContain('ECONNREFUSED');
    const receiver = await startReceiver({ port });
    expect([await sent, receiver.records(), node.outage]).toEqual([[], [1], undefined]);
  });

  it('send a batch again that the receiver handed back', async () => {
    const onRun = jest.fn().mockRejectedValueOnce(new HandBackError('stopping'));
    const receiver = await startReceiver({ onRun });
    await (await loadSender([receiver.port])).send([1]);
    expect(receiver.records()).toEqual([1, 1]);
  });

  it('share batches among receivers, and pass over one that is down or hangs', async () => {
    const [a, b] = [await startReceiver(), await startReceiver()];
    const hanging = await startProxy(a.port);
    hanging.freeze();
    const { send } = await loadSender([hanging.port, await freePort(), a.port, b.port], {
      options: 'pingTimeoutSeconds: 1',
    });
    for (const n of [1, 2, 3, 4, 5]) await send([n]);
    expect([...a.records(), ...b.records()].sort()).toEqual([1, 2, 3, 4, 5]);
    expect(Math.min(a.runs.length, b.runs.length)).toBeGreaterThan(1);
  });

  it('keep the records when the ID is wrong, and log neither ID', async () => {
    const warn = jest.spyOn(Logger.prototype, 'warn');
    const receiver = await startReceiver();
    const { outage } = await loadSender([receiver.port], { members: 'rpcId: a-wrong-secret' });
    expect(await outage()).toContain('refuses the RPC ID');
    expect(receiver.runs).toEqual([]);
    expect(warn.mock.calls.join()).toContain('The RPC ID is wrong');
    expect(warn.mock.calls.join()).not.toContain('secret');
  });

  it.each([true, false])('halve a batch that is too large, with compression: %s', async (compression) => {
    const receiver = await startReceiver({ options: 'maxBatchMegabytes: 1' });
    const { send } = await loadSender([receiver.port], { options: `compression: ${compression}` });
    const rejected = await send([6e5, 6e5, 5e6, 1].map((size) => 'x'.repeat(size)));
    expect(receiver.records().map(({ length }) => length)).toEqual([6e5, 6e5, 1]);
    expect(rejected.map(({ code }) => code)).toEqual(['RECORD_TOO_LARGE']);
  });

  it('use TLS, and trust only the given authority', async () => {
    const { caFile, certFile, keyFile } = await createCertificates();
    const { port, records } = await startReceiver({ members: `certFile: ${certFile}, keyFile: ${keyFile}` });
    await (await loadSender([port], { members: `rpcId: ${ID}, caFile: ${caFile}` })).send(['trusted']);
    expect(await (await loadSender([port], { members: `rpcId: ${ID}, tls: true` })).outage()).toMatch(
      /certificate/,
    );
    expect(records()).toEqual(['trusted']);
  });

  it('send nothing in a dry run', async () => {
    const receiver = await startReceiver();
    await (await loadSender([receiver.port])).send([1], newRun({ isDryRun: true }));
    expect(receiver.runs).toEqual([]);
  });

  it.each([
    ['rpcId: ""', /rpcId must be set/],
    ['tls: true', /'rpcId' is required/],
  ])('refuse the configuration %s at load', async (members, message) => {
    await expect(loadSender([1], { members })).rejects.toThrow(message);
  });
});

describe('between two hosts', () => {
  const deep = (levels: number) => JSON.parse('['.repeat(levels) + ']'.repeat(levels));

  /** Notes the content type of each batch, and passes it on to whichever port is the receiver's now. */
  async function startTap(target: { port: number }) {
    const [port, types] = [await freePort(), [] as string[]];
    const tap = createServer((incoming, response) => {
      const { url: path, method, headers } = incoming;
      types.push(headers['content-type']!.includes('json') ? 'plain' : 'typed');
      incoming.pipe(
        request({ host: '127.0.0.1', port: target.port, path, method, headers }, (answer) =>
          answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
        ),
      );
    }).listen(port, '127.0.0.1');
    onCleanUp(async () => void tap.close());
    return { port, types };
  }

  it('batches after the first travel as plain JSON, and arrive the same', async () => {
    const receiver = await startReceiver();
    const tap = await startTap(receiver);
    const { pipeline } = await loadSender([tap.port]);
    const error = '{"record":{"a":null},"error":{"id":"1","code":"BAD"}}';
    const records = [...new Array(300).fill('{"n":1.50,"big":12345678901234567890,"t":"é"}'), error];
    const text = `{"records":[${records.join()}],"origin":{"file":"a.csv","version":"7","lines":[${[...records.keys()].join()}]}}`;
    for (let time = 0; time < 2; time++) await pipeline.execute(parseDocument(text), newRun());
    expect(tap.types).toEqual(['typed', 'plain']);
    expect(receiver.runs.map(({ input }) => stringifyJson(input))).toEqual([text, text]);
    expect(receiver.runs[1].key).toBe(receiver.runs[0].key);
  });

  it('typed fields are used again at once for a receiver that no longer takes plain JSON', async () => {
    const target = { port: (await startReceiver()).port };
    const tap = await startTap(target);
    const { send, node } = await loadSender([tap.port]);
    await send([{ n: 1 }]);
    const successor = await startReceiver({ options: 'attributesPath: $.header' });
    target.port = successor.port;
    for (const n of [2, 3]) await send([{ n }]);
    expect(tap.types).toEqual(['typed', 'plain', 'typed', 'typed']);
    expect([successor.records(), node.outage]).toEqual([
      [
        { n: 2, header: {} },
        { n: 3, header: {} },
      ],
      undefined,
    ]);
  });

  it('a record that is too deep still fails alone', async () => {
    const receiver = await startReceiver();
    const { send } = await loadSender([receiver.port]);
    await send([1]);
    await send([deep(61), deep(62)]);
    expect(receiver.runs[1]).toMatchObject({
      records: [deep(61)],
      rejected: [{ code: 'UNREADABLE_RECORD' }],
    });
  });

  it('plain JSON is halved when it is too large once decompressed', async () => {
    const receiver = await startReceiver({ options: 'maxBatchMegabytes: 1' });
    const { send } = await loadSender([receiver.port]);
    await send([1]);
    const [large, tooLarge] = ['x'.repeat(600_000), 'y'.repeat(1_100_000)];
    expect(await send([large, large, tooLarge])).toMatchObject([
      { code: 'RECORD_TOO_LARGE', record: tooLarge },
    ]);
    expect(receiver.records()).toEqual([1, large, large]);
  });
});

describe('FromSdcRpc@1', () => {
  it("answers Data Collector's checks and refusals", async () => {
    const { port, post, runs } = await startReceiver({ options: 'maxBatchMegabytes: 1' });
    const get = (path, headers = {}) => fetch(`http://127.0.0.1:${port}${path}`, { headers });
    expect((await get('/ping')).status).toBe(200);
    expect((await get('/ipc/v1')).status).toBe(403);
    expect((await get('/ipc/v1', { 'X-SDC-APPLICATION-ID': ID })).headers.get('X-SDC-PING')).toBe('ping');
    expect([
      await post(MARKER),
      await post(compressFramed(MARKER), { 'X-SDC-COMPRESSION': 'snappy' }),
      await post(MARKER, { 'Content-Type': 'text/plain', 'X-SDC-APPLICATION-ID': 'wrong' }),
      await post(MARKER, { 'X-SDC-APPLICATION-ID': 'wrong', 'X-SDC-COMPRESSION': 'gzip' }),
      await post(MARKER, { 'X-SDC-COMPRESSION': 'gzip' }),
      await post(MARKER, { 'X-SDC-COMPRESSION': 'snappy' }),
      await post(Buffer.alloc(0)),
      await post(new Blob([Buffer.alloc(2e6)]).stream()),
    ]).toEqual([200, 200, 400, 403, 415, 500, 500, 413]);
    expect(runs).toEqual([]);
  });

  it('drops the waiting batch of a sender that has gone, and still stops', async () => {
    const { open, onRun } = gate();
    const receiver = await startReceiver({ onRun });
    const proxy = await startProxy(receiver.port);
    const { send } = await loadSender([proxy.port]);
    const run = newRun();
    const sent = Promise.allSettled([1, 2, 3].map((n) => send([n], run)));
    await waitFor(() => receiver.runs.length === 2 && proxy.connections === 3);
    run.interrupt('gone');
    await sent;
    await waitFor(() => proxy.connections === 0);
    open();
    expect(await receiver.post(MARKER)).toBe(200);
    await receiver.source.close();
    expect(receiver.runs).toHaveLength(2);
  });

  it('refuses a key without a certificate at load, rather than listening without TLS', async () => {
    await expect(startReceiver({ members: 'keyFile: key.pem' })).rejects.toThrow(/1:\d+.*TLS needs both/);
  });

  it('says so if its port is taken', async () => {
    const { port } = await startReceiver();
    await expect(startReceiver({ port })).rejects.toThrow(`cannot listen on 127.0.0.1 port ${port}`);
  });
});
