import { fromPlain, RunInterruptedError } from '@dataflow-host/pipeline';
import { Client } from 'pg';
import { loadPipeline, newRun } from '../../../../test/engine/run-pipeline';
import { runRecords } from '../../../../test/engine/run-records';
import { onCleanUp, type Postgres, startPostgres, startProxy, waitFor } from '../../../../test/support';

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
});

async function sql(text) {
  const client = new Client(postgres.url);
  await client.connect();
  try {
    return (await client.query({ text, rowMode: 'array' })).rows;
  } finally {
    await client.end();
  }
}

const node = (options) => `[{ type: ToPostgres@1, configuration: db, ${options} }]`;
const write = (options, input, settings = {}) =>
  runRecords(node(options), Array.isArray(input) ? { records: input } : input, {
    configurations: `db: { url: "${postgres.url}", password: "" }`,
    ...settings,
  });

async function load(options, url = postgres.url) {
  const pipeline = await loadPipeline(`transformations: ${node(options)}`, {
    configurations: `db: { url: "${url}" }`,
  });
  onCleanUp(() => pipeline.close());
  return {
    send: (records, run = newRun()) =>
      pipeline.execute(fromPlain({ records }), run).then(() => run.records.rejected),
    outage: () => waitFor(() => pipeline.nodes[0].outage),
  };
}

describe('ToPostgres@1', () => {
  it('adds no rows on redelivery, and lets the last record of a key win', async () => {
    await sql('CREATE TABLE latest (turbine_id text PRIMARY KEY, windspeed int)');
    const records = ['a', 'b', 'a', 'a', 'b'].map((TurbineId, WindSpeed) => ({ TurbineId, WindSpeed }));
    await write('table: Latest', records);
    expect((await write('table: latest', records)).counts).toMatchObject({ output: 5, error: 0 });
    expect(await sql('SELECT * FROM latest ORDER BY 1')).toEqual([
      ['a', 3],
      ['b', 4],
    ]);
  });

  it('makes one error record of each row that the database refuses, and writes the others', async () => {
    await sql('CREATE TABLE checked (id int PRIMARY KEY, n int NOT NULL CHECK (n >= 0), t varchar(3))');
    const records: any[] = [...Array(100).keys()].map((id) => ({ id, n: id, t: 'ok' }));
    const faults = {
      3: { n: -1 },
      4: { n: 'x' },
      50: { n: null },
      51: { t: 'long' },
      70: { t: '\0' },
      99: { extra: 1 },
    };
    for (const [id, fault] of Object.entries(faults)) Object.assign(records[id], fault);
    const origin = { file: 'a.csv', version: '1', lines: records.map(({ id }) => id + 2) };
    const { rejected, output } = await write('table: checked', { records, origin });
    expect(rejected.map(({ line }) => line)).toEqual([5, 6, 52, 53, 72, 101]);
    expect(rejected[0]).toMatchObject({
      code: 'ROW_REJECTED',
      message: expect.stringContaining('checked_n_check'),
    });
    expect(rejected[5].message).toBe("The table checked has no column for 'extra'");
    expect(output.records).toHaveLength(94);
    expect(await sql('SELECT count(*)::int FROM checked')).toEqual([[94]]);
  });

  it('keeps every digit, nested values and the defaults of absent fields', async () => {
    await sql(
      "CREATE TABLE kinds (id bigint PRIMARY KEY, d numeric, j jsonb, a int[], s text DEFAULT 'unset')",
    );
    const records =
      '[{"id":9007199254740993,"d":0.10000000000000000001,"j":{"a":[1]},"a":[1,2]},{"id":1,"s":null}]';
    await write('table: kinds', `{"records":${records}}`);
    expect(await sql('SELECT * FROM kinds ORDER BY 1')).toEqual([
      ['1', null, null, null, null],
      ['9007199254740993', '0.10000000000000000001', { a: [1] }, [1, 2], 'unset'],
    ]);
  });

  it('treats names and values as text, never as SQL', async () => {
    await sql('CREATE TABLE "Odd ""t""; --" ("a"" b" text)');
    await write(`table: 'Odd "t"; --'`, [{ 'a" b': "'); DROP TABLE x; --" }]);
    expect(await sql('SELECT * FROM "Odd ""t""; --"')).toEqual([["'); DROP TABLE x; --"]]);
  });

  it('fills the named columns, and refuses a record without its key', async () => {
    await sql('CREATE SCHEMA s; CREATE TABLE s.mapped (n serial PRIMARY KEY, id text UNIQUE, whole jsonb)');
    const records = [{ error: { id: 'a' } }, { error: {} }, { error: { id: 'a' }, again: true }];
    const { rejected } = await write(
      'table: s.mapped, key: [id], columns: { id: $.error.id, whole: $ }',
      records,
    );
    expect(rejected).toMatchObject([{ code: 'KEY_MISSING' }]);
    expect(await sql('SELECT id, whole FROM s.mapped')).toEqual([['a', records[2]]]);
  });

  it('waits for a table that is missing, and notices a column that is added', async () => {
    const { send, outage } = await load('table: late');
    const sent = send([{ id: 1 }]);
    expect(await outage()).toBe("The table 'late' does not exist");
    await sql('CREATE TABLE late (id int PRIMARY KEY)');
    expect(await sent).toEqual([]);
    await sql('ALTER TABLE late ADD added int');
    expect(await send([{ id: 2, added: 2 }])).toEqual([]);
  });

  it('outlasts a crash of the database with no error record', async () => {
    await sql('CREATE TABLE crash (id int PRIMARY KEY)');
    const { send, outage } = await load('table: crash');
    await send([{ id: 1 }]);
    await postgres.kill();
    const sent = send([{ id: 2 }]);
    await outage();
    await postgres.start();
    expect(await sent).toEqual([]);
    expect(await sql('SELECT id FROM crash ORDER BY 1')).toEqual([[1], [2]]);
  });

  it('hands its records back when the database is silent until the deadline', async () => {
    await sql('CREATE TABLE silent (id int)');
    const proxy = await startProxy(postgres.url);
    const { send } = await load('table: silent', proxy.through(postgres.url));
    await send([{ id: 1 }]);
    proxy.freeze();
    await expect(send([{ id: 2 }], newRun({ timeoutMs: 200 }))).rejects.toThrow(RunInterruptedError);
  });

  it('takes the password apart from the URL, and shows it in no message', async () => {
    await sql(`CREATE TABLE login (id int); CREATE USER odd SUPERUSER PASSWORD 'p/?#%& é'`);
    const url = `postgres://odd@${postgres.host}:${postgres.port}/postgres`;
    const attempt = (members, run = newRun()) =>
      write('table: login', [{ id: 1 }], { configurations: `db: { ${members} }`, run }).then(
        () => 'written',
        (error) => error.message,
      );
    expect(await attempt(`url: "${url}", password: "p/?#%& é"`)).toBe('written');
    const refused = await attempt(`url: "${url}", password: secret`, newRun({ timeoutMs: 1500 }));
    const malformed = await attempt('url: "postgres://odd:secret/@host/db"');
    expect([refused, malformed]).toEqual([
      expect.stringMatching(/still waiting/),
      expect.stringMatching(/URL-encoded/),
    ]);
    expect(refused + malformed).not.toContain('secret');
  });

  it('does not even connect in a dry run', async () => {
    const { counts } = await write('table: absent', [{ id: 1 }], { run: newRun({ isDryRun: true }) });
    expect(counts.output).toBe(1);
  });
});
