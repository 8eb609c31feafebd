import { onPost, post } from '../faults/hosts';
import { freePort, startHost } from '../support';
import { set, writeDataflow } from './dataflow-files';

const times = (count, node) => Array.from({ length: count }, () => structuredClone(node));
const loop = (options, ...transformations) => ({
  type: 'For@1',
  indexTargetPath: '$.i',
  targetPath: '$.rounds',
  ...options,
  transformations,
});
const fromBody = { countPath: '$.body.n' };
const thousand = { count: 1000 };
const copyTo = (targetPath) => ({ targetPath });
const doubled = times(40, { type: 'SelectByPath@1', selectPath: ['$.a', '$.b'].map(copyTo) });
const sameKey = Array(10_000).fill({ k: 1 });

const CASES = {
  'a loop of a million rounds': [
    [loop(fromBody, ...['a', 'b', 'c'].map((key) => set(`$.${key}.x`, 'x')))],
    { n: 1e6 },
  ],
  'two nested loops': [[loop(fromBody, loop(fromBody))], { n: 1e5 }],
  'three nested loops': [[loop(thousand, loop(thousand, loop(thousand)))], {}],
  'ten nested short loops': [
    [times(9, 0).reduce((inner) => loop({ count: 10 }, inner), loop({ count: 10 }))],
    {},
  ],
  'a document that doubles': [doubled, {}],
  'a search through such a document': [[...doubled, { type: 'Flatten@1', path: '$..none' }], {}],
  'an array that doubles': [
    times(40, { type: 'Flatten@1', path: '$.body[*]', targetPath: '$.body', targetValueWriteMode: 'Append' }),
    [1],
  ],
  'a text that doubles': [
    times(40, { type: 'Concat@1', concatSubPath: '$.body', parts: times(2, { valuePath: '$.body' }) }),
    'text',
  ],
  'a join of all with all': [
    [
      {
        type: 'Join@1',
        path: '$.body[*]',
        keyPath: '$.k',
        joinPath: '$.body[*]',
        joinKeyPath: '$.k',
        itemPath: '$.all',
      },
    ],
    sameKey,
  ],
  'five million empty objects': [[{ type: 'Flatten@1', path: '$.body[*]' }], Array(5e6).fill({})],
};

describe('under a heap of 256 MB', () => {
  const letters = Object.keys(CASES).map((_, index) => String.fromCharCode(65 + index));
  let host, port;

  beforeAll(async () => {
    const pipelines = Object.values(CASES).map(([nodes], index) => [
      letters[index],
      [onPost(`/${letters[index]}`), ...nodes],
    ]);
    port = await freePort();
    const file = writeDataflow(
      {
        ...Object.fromEntries(pipelines),
        Y: [{ type: 'FromSdcRpc@1', configuration: 'rpc' }],
        Z: [onPost('/Z'), loop({ count: 100 })],
      },
      undefined,
      { rpc: { rpcId: 'id', port, bind: '127.0.0.1' } },
    );
    host = await startHost(['run', file], { NODE_OPTIONS: '--max-old-space-size=256' });
  });

  it.each(Object.keys(CASES).map((name, index) => [name, letters[index]]))(
    '%s fails by name, while another pipeline keeps working',
    async (name, letter) => {
      let answer;
      const asked = post(host, `/${letter}`, JSON.stringify(CASES[name][1]), 50_000)
        .then((response) => response.text())
        .finally(() => (answer = true));
      do expect((await (await post(host, '/Z', '{}', 50_000)).json()).rounds).toHaveLength(100);
      while (!answer);
      expect((await asked).slice(0, 2000)).toMatch(/more memory than the heap of 256 MB|limit of 256 MiB/);
    },
  );

  it.each([
    ['ten million records', '{}\n'.repeat(1e7)],
    ['a record of ten million values', `{"x":[${'{},'.repeat(1e7)}{}]}`],
  ])('an SDC RPC batch of %s is refused as too large', async (_, records) => {
    const response = await fetch(`http://127.0.0.1:${port}/ipc/v1`, {
      method: 'POST',
      headers: { 'content-type': 'application/binary', 'x-sdc-application-id': 'id' },
      body: Buffer.from(`\xa1${records}`, 'latin1'),
    });
    expect([response.status, await response.text()]).toEqual([413, expect.stringContaining('256 MB')]);
    expect((await post(host, '/Z', '{}', 50_000)).status).toBe(200);
  });
});
