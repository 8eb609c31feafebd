import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HandBackError } from '@dataflow-host/common';
import { DataflowLoader, DEFAULT_SETTINGS, HOST_SETTINGS, LoaderModule } from '@dataflow-host/dataflow';
import { isTransient, parseDocument, stringifyJson } from '@dataflow-host/pipeline';
import { Global, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { newRun } from '../../../../test/engine/run-pipeline';
import {
  freePort,
  onCleanUp,
  type Postgres,
  startPostgres,
  tempFolder,
  waitFor,
} from '../../../../test/support';
import { serve } from '../../../../test/support/web-server';
import { NodesModule } from '../nodes.module';

let postgres: Postgres;
let loader: DataflowLoader;
let dataflows = 0;

beforeAll(async () => {
  postgres = await startPostgres();
  const settings = { provide: HOST_SETTINGS, useValue: { ...DEFAULT_SETTINGS, stateDir: tempFolder() } };
  @Global()
  @Module({ imports: [LoaderModule, NodesModule], providers: [settings], exports: [HOST_SETTINGS] })
  class TestModule {}
  loader = (await NestFactory.createApplicationContext(TestModule, { logger: false })).get(DataflowLoader);
});

function load(nodes, store, settings = {}, configuration = '') {
  const rtId = `${++dataflows}`.padStart(24, 'a');
  const definition = `{ triggers: [{ type: FromPipelineDataEvent@1 }], transformations: [${nodes}] }`;
  const text = `{ rtId: ${rtId}, ${store}, configurations: { db: { url: '${postgres.url}' }, ${configuration} }, pipelines: [{ rtId: ${rtId}, definition: ${definition} }] }`;
  return loader.load([], { ...DEFAULT_SETTINGS, texts: [{ file: 'd.yaml', text }], ...settings });
}

/** Each call of the result starts a replica, and gives the way to send it an input. */
function replicasOf(nodes, store, configuration?) {
  const { dataflows, problems } = load(nodes, store, {}, configuration);
  problems.throwIfErrors();
  return () => {
    const pipeline = dataflows[0].pipelines[0].compile();
    onCleanUp(() => pipeline.close());
    const send = (input, outside = {}, run = newRun({ outside: { canWait: true, ...outside } })) =>
      pipeline.execute(parseDocument(JSON.stringify(input)), run).then(stringifyJson);
    return Object.assign(send, { nodes: pipeline.allNodes });
  };
}

async function stopDuringOutage(send, input) {
  const run = newRun({ outside: { canWait: true } });
  const stopped = waitFor(() => send.nodes.some(({ outage }) => outage) && run.waitsFor('outage'));
  const outcome = send(input, {}, run).catch((error) => error);
  await stopped;
  run.interrupt('shutdown');
  expect(await outcome).toBeInstanceOf(HandBackError);
}

const post = (url) =>
  `{ type: MakeHttpRequest@1, method: POST, url: '${url}', bodyPath: $.id, targetPath: $.r }`;
const once = (nodes, options = '') =>
  `{ type: Once@1, keyPath: $.id, transformations: [${nodes}], ${options} }`;
const remember = (options = '') =>
  `{ type: Remember@1, keyPath: $.id, path: $.v, previousTargetPath: $.was, ${options} }`;
const FAIL_UNLESS_NUMBER = '{ type: ConvertDataType@1, path: $.n, targetPath: $.n, valueType: Int }';

describe.each([
  ['PostgreSQL', 'store: db'],
  ['the state folder', 'name: Alone'],
])('with keys in %s', (_, store) => {
  async function booking(answer?, options?, more = '') {
    const { url, requests } = await serve(answer);
    const replica = replicasOf(once(`${post(url)}, ${more}`, options), store);
    return { replica, send: replica(), booked: () => requests.map(({ body }) => body) };
  }

  describe('Once@1', () => {
    it('runs its nodes once for a key, also for duplicates that come at the same time', async () => {
      const { replica, send, booked } = await booking(() => [200, 'ok']);
      const results = await Promise.all([send, send, replica(), replica()].map((send) => send({ id: 7 })));
      expect(results.sort()).toEqual(['{"id":7,"r":"ok"}', '{"id":7}', '{"id":7}', '{"id":7}']);
      const odd = ['a\0b', 'x'.repeat(9000), `${'x'.repeat(9000)}y`, ['a', 1]];
      for (const id of ['7', ...odd, ...odd]) await send({ id });
      expect(booked()).toHaveLength(5);
    });

    it.each([{}, { id: null }, { id: ' ' }])('fails for the key of %p', async (input) => {
      await expect((await booking()).send(input)).rejects.toMatchObject({ code: 'VALUE_NOT_SET' });
    });

    it('leaves the key free after a refusal', async () => {
      const { send, booked } = await booking((_, count) => [[500, 422][count - 1] ?? 200]);
      await expect(send({ id: 1 }).catch(isTransient)).resolves.toBe(true);
      await expect(send({ id: 1 })).rejects.toMatchObject({ code: 'HTTP_STATUS' });
      for (let times = 0; times < 2; times++) await send({ id: 1 });
      expect(booked()).toHaveLength(3);
    });

    it.each([
      ['the answer is lost', 'hang up', 1],
      ['a gateway gives up', [504], 1],
      ['a later node fails', [200], 'many'],
    ])('leaves it to a person if %s', async (_, first, n) => {
      const { send, booked } = await booking(
        (_, count) => (count === 1 ? first : [200]),
        '',
        FAIL_UNLESS_NUMBER,
      );
      const failure = await send({ id: 1, n }).catch((error) => error);
      expect([failure.code, isTransient(failure)]).toEqual(['ONCE_UNKNOWN', false]);
      await expect(send({ id: 1, n: 1 })).rejects.toMatchObject({ code: 'ONCE_UNKNOWN' });
      expect(booked()).toHaveLength(1);
      for (let times = 0; times < 2; times++) await send({ id: 1, n: 1 }, { isReplay: true });
      expect(booked()).toHaveLength(2);
    });

    it.each([
      ['Fail', 1],
      ['RunAgain', 2],
    ])('after a stop in mid-request, with onUnknown: %s, books %d times', async (onUnknown, times) => {
      const { send, booked } = await booking((_, count) => count > 1 && [200], `onUnknown: ${onUnknown}`);
      const run = newRun();
      const sent = send({ id: 1 }, {}, run);
      await waitFor(() => booked().length);
      run.interrupt('shutdown');
      await expect(sent).rejects.toBeInstanceOf(HandBackError);
      // Nobody has been told of the doubt yet, so not even a replay decides it.
      const outcome = await send({ id: 1 }, { isReplay: true }).then(
        () => 'RunAgain',
        ({ code }) => code,
      );
      expect([outcome, booked().length]).toEqual([onUnknown === 'Fail' ? 'ONCE_UNKNOWN' : 'RunAgain', times]);
    });

    it.each([
      ['Fail', [1, false]],
      ['RunAgain', [2, true]],
    ])(
      'with onUnknown: %s decides whether a lost answer is retried and redelivered',
      async (onUnknown, expected) => {
        const { url, requests } = await serve(() => 'hang up');
        const retried = post(url).replace(
          'method',
          'retry: { maxAttempts: 2, backoffBaseSeconds: 0 }, method',
        );
        const isRedelivered = await replicasOf(once(retried, `onUnknown: ${onUnknown}`), store)()({
          id: 1,
        }).catch(isTransient);
        expect([requests.length, isRedelivered]).toEqual(expected);
      },
    );

    it('leaves the key free after a stop during an outage', async () => {
      const port = await freePort();
      const send = replicasOf(once(post(`http://127.0.0.1:${port}`)), store)();
      const run = newRun({ outside: { canWait: true } });
      const sent = send({ id: 1 }, {}, run);
      await waitFor(() => run.waitsFor('outage') && !run.interrupt('shutdown'));
      await expect(sent).rejects.toBeInstanceOf(HandBackError);
      const { requests } = await serve(undefined, port);
      await send({ id: 1 });
      expect(requests).toHaveLength(1);
    });

    it('leaves the key free after a stop while a file cannot be opened', async () => {
      const folder = join(tempFolder(), 'out');
      writeFileSync(folder, '');
      const send = replicasOf(once(`{ type: ToFile@1, path: $, file: '${folder}/a.jsonl' }`), store)();
      await stopDuringOutage(send, { id: 1 });
      rmSync(folder);
      await send({ id: 1 });
      expect(readFileSync(`${folder}/a.jsonl`, 'utf8')).toBe('{"id":1}\n');
    });

    it.each([
      '{ type: ToPostgres@1, configuration: away, table: t, path: $ }',
      '{ type: QueryPostgres@1, configuration: away, sql: DELETE FROM t, targetPath: $.r }',
    ])('leaves the key free after a stop while %s cannot connect', async (sink) => {
      const send = replicasOf(
        once(sink),
        store,
        `away: { url: 'postgres://127.0.0.1:${await freePort()}/x' }`,
      )();
      // A key in doubt would fail the second run with ONCE_UNKNOWN.
      for (let times = 0; times < 2; times++) await stopDuringOutage(send, { id: 1 });
    });

    it('forgets a key in time, and leaves the store alone in a dry run', async () => {
      const { send, booked } = await booking(undefined, "keep: '00:00:00.05'");
      await send({ id: 1 }, {}, newRun({ isDryRun: true }));
      await send({ id: 1 });
      expect(booked()).toHaveLength(1);
      await waitFor(() => send({ id: 1 }).then(() => booked().length === 2));
    });

    it('keeps the keys of two nodes apart, unless they have one name', async () => {
      const { url, requests } = await serve();
      const nodes = ['', '', 'name: a', 'name: a'].map((name, i) => once(post(`${url}/${i}`), name));
      await replicasOf(nodes, store)()({ id: 1 });
      expect(requests.map(({ url }) => url)).toEqual(['/0', '/1', '/2']);
    });
  });

  describe('Remember@1', () => {
    const was = (sent) => sent.then((text) => JSON.parse(text).was);

    it('gives the value before, and the same one to a message that comes again', async () => {
      const replica = replicasOf(remember(), store);
      const messages = [
        ['m1', 'a', 1],
        ['m2', 'b', 5],
        ['m3', 'a', null],
        ['m4', 'a', 2],
        ['m5', 'a', 3],
      ];
      const given = [];
      for (const [inputId, id, v] of [...messages, ...messages.slice(0, 4), ['m6', 'a', 4]])
        given.push(await was(replica()({ id, v }, { inputId })));
      expect(given).toEqual([null, null, 1, 1, 2, null, null, 1, 1, 3]);
    });

    it('gives the same one to a message whose run has found another value the second time', async () => {
      const send = replicasOf(remember(), store)();
      const given = [];
      for (const [inputId, v] of [
        ['m1', 1],
        ['m2', 2],
        ['m2', 3],
        ['m3', 4],
        ['m2', 5],
        ['m4', 6],
      ])
        given.push(await was(send({ id: 1, v }, { inputId })));
      expect(given).toEqual([null, 1, 1, 3, 1, 4]);
    });

    it('gives each value to one successor, when replicas race', async () => {
      const replica = replicasOf(remember(), store);
      const sends = [replica(), replica(), replica()];
      const given = await Promise.all(Array.from({ length: 30 }, (_, v) => was(sends[v % 3]({ id: 1, v }))));
      given.push(await was(sends[0]({ id: 1 })));
      expect(new Set(given).size).toBe(31);
    });

    it('knows a row by its line, in whichever batch it comes again', async () => {
      const send = replicasOf(
        `{ type: ProcessRecords@1, maxDegreeOfParallelism: 9, transformations: [${remember()}] }`,
        store,
      )();
      const batch = async (lines) => {
        const records = lines.map((line) => ({ id: 1, v: line * 10 }));
        const output = await send(
          { records, origin: { file: 'a.csv', version: '1', lines } },
          { inputId: `${lines}` },
        );
        return JSON.parse(output).records.map(({ was }) => was);
      };
      expect([await batch([1, 2, 3]), await batch([2, 3, 4])]).toEqual([
        [null, 10, 20],
        [10, 20, 30],
      ]);
    });

    it('keeps the text of numbers, and forgets a value in time', async () => {
      const send = replicasOf(
        `{ type: SetPrimitiveValue@1, targetPath: $.v, value: 1, valueType: Double }, ${remember("keep: '00:00:01'")}`,
        store,
      )();
      const written = await send({ id: 1 });
      expect(await send({ id: 1 })).toBe(written.replace(/"v":(.*),"was":null/, '"v":$1,"was":$1'));
      const brief = replicasOf(remember("keep: '00:00:00.001'"), store)();
      await brief({ id: 1, v: 1 });
      await waitFor(async () => (await was(brief({ id: 1, v: 1 }))) === null);
    });
  });
});

it('waits for a store that is down, unless a caller waits, and then deletes what has expired', async () => {
  const replica = replicasOf(remember(), 'store: db');
  await replica()({ id: 1, v: 1 });
  await postgres.sql("INSERT INTO dataflow_keys_v1 VALUES ('old', 'k', '1', 'v', now() - interval '1 s')");
  await postgres.stop();
  await expect(replica()({ id: 1, v: 9 }, { canWait: false })).rejects.toMatchObject({
    code: 'STORE_UNAVAILABLE',
  });
  const send = replica();
  const sent = send({ id: 1, v: 2 });
  await waitFor(() => send.nodes[1].outage);
  await postgres.start();
  expect(await sent).toBe('{"id":1,"v":2,"was":1}');
  await waitFor(
    async () => (await postgres.sql("SELECT FROM dataflow_keys_v1 WHERE space = 'old'")).length === 0,
  );
});

it('refuses a key that can match several values', () => {
  const { problems } = load(remember().replace('$.id', "'$.ids[*]'"), 'name: A');
  expect(() => problems.throwIfErrors()).toThrow('can match several');
});

it.each([
  ['name: A', { broker: {} }, 'needs a store that they share'],
  ['store: bd', {}, "There is no configuration named 'bd'"],
])('refuses %s with %p at load', (store, settings, message) => {
  expect(() => load(remember(), store, settings).problems.throwIfErrors()).toThrow(message);
});
