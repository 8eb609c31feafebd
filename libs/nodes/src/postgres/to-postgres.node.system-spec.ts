import { chownSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { HandBackError } from '@dataflow-host/common';
import { fromPlain, RunOrder } from '@dataflow-host/pipeline';
import { Client } from 'pg';
import { countersIn } from '../../../../test/e2e/turbines';
import { loadPipeline, newRun } from '../../../../test/engine/run-pipeline';
import { runRecords } from '../../../../test/engine/run-records';
import {
  createCertificates,
  freePort,
  isRoot,
  onCleanUp,
  type Postgres,
  runCli,
  startPostgres,
  startProxy,
  tempFolder,
  waitFor,
} from '../../../../test/support';
import { PostgresDatabase } from './postgres-database';

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
  await sql(`ALTER DATABASE postgres SET timezone = 'America/New_York'`);
});

const sql = (text) => postgres.sql(text);
const many = (count, record) => Array.from({ length: count }, (_, index) => record(index));
const messages = ({ rejected }) => rejected.map(({ message }) => message);

const node = (options) => `[{ type: ToPostgres@1, configuration: db, ${options} }]`;
const write = (options, input, settings = {}) =>
  runRecords(node(options), Array.isArray(input) ? { records: input } : input, {
    configurations: `db: { url: "${postgres.url}", password: "" }`,
    ...settings,
  });

async function load(options, url = postgres.url, nodes = node(options)) {
  const pipeline = await loadPipeline(`transformations: ${nodes}`, {
    configurations: `db: { url: "${url}" }`,
  });
  onCleanUp(() => pipeline.close());
  return {
    send: (records, run = newRun()) =>
      pipeline.execute(fromPlain({ records }), run).then(() => run.records.rejected),
    outageNow: () => pipeline.nodes.at(-1)!.outage,
    outage: () => waitFor(() => pipeline.nodes.at(-1)!.outage),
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

  it('stores a TimeSpan with days as that interval', async () => {
    await sql('CREATE TABLE spans (id int PRIMARY KEY, span interval)');
    const spans = ['1.02:03:04', '-1.02:03:04.5', '02:03:04.5', 'P1DT2H'];
    await write(
      'table: spans',
      spans.map((span, id) => ({ id, span })),
    );
    const seconds = await sql('SELECT extract(epoch FROM span)::float8 FROM spans ORDER BY id');
    expect(seconds.flat()).toEqual([93_784, -93_784.5, 7384.5, 93_600]);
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
    await expect(send([{ id: 2 }], newRun({ timeoutMs: 200 }))).rejects.toThrow(HandBackError);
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
    const refused = await attempt(
      `url: "${url}", password: secret`,
      newRun({ timeoutMs: 1000, isAwaited: true }),
    );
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

describe('values', () => {
  it.each([1, 300])('stores the same in a batch of %i, which is written another way', async (count) => {
    const table = `same${count}`;
    await sql(
      `CREATE TABLE ${table} (id int PRIMARY KEY, t text, e text, n numeric, i int, b bool, j json, o text, u uuid)`,
    );
    const t = 'a\tb\\N\r\n\\.\nü😀';
    const record = (id) => ({ id, t, e: '', n: ' ', i: '6.0', b: true, j: { a: '\0\\' }, o: [1], u: '' });
    expect(messages(await write(`table: ${table}`, many(count, record)))).toEqual([]);
    expect(await sql(`SELECT DISTINCT t, e, n, i, b, j::text, o, u FROM ${table}`)).toEqual([
      [t, '', null, 6, true, '{"a":"\\u0000\\\\"}', '[1]', null],
    ]);
  });

  it.each([0, 1, 250, 500, 899])(
    'stores a large batch in order where record %i has other fields, and some do not fit',
    async (odd) => {
      const table = `mixed_${odd}`;
      await sql(`CREATE TABLE ${table} (id int PRIMARY KEY, n int NOT NULL, note text)`);
      const records: any[] = many(900, (n) => ({ id: n % 800, n: n % 300 === 2 ? null : n }));
      records[odd].note = 'odd';
      const { rejected } = await write(`table: ${table}`, records);
      expect(rejected.map(({ record }) => record.id)).toEqual([2, 302, 602]);
      const expected = new Map();
      for (const { id, n, note } of records)
        if (n !== null) expected.set(id, [id, n, note ?? expected.get(id)?.[2] ?? null]);
      expect(await sql(`SELECT * FROM ${table} ORDER BY id`)).toEqual(
        [...expected.values()].sort(([a], [b]) => a - b),
      );
    },
  );

  it('keeps nothing of COPY data that cannot be written to its end, and goes on afterwards', async () => {
    await sql('CREATE TABLE broken_off (id int)');
    const { signal } = new AbortController();
    const database = await PostgresDatabase.open({ url: postgres.url }, { signal, lost() {} });
    onCleanUp(() => database.close());
    const copy = (copyData) => database.transact([{ sql: 'COPY broken_off FROM STDIN', copyData }], signal);
    function* breakingOff() {
      yield Buffer.from('1\n');
      throw new Error('No room');
    }
    await expect(copy([Buffer.from('x\n')])).rejects.toThrow('invalid input');
    await expect(copy(breakingOff())).rejects.toThrow('No room');
    await copy([Buffer.from('2\n')]);
    expect(await sql('SELECT * FROM broken_off')).toEqual([[2]]);
  });

  it('names the column of each rejected row', async () => {
    await sql(`CREATE EXTENSION ltree; CREATE TABLE named (id int PRIMARY KEY, n float8, t varchar(3),
      path ltree, needed int NOT NULL, low int, high int, CHECK (low < high))`);
    const faults = [
      { n: '1,5' },
      { t: 'long' },
      { t: '\ud800' },
      { path: 'wind park.x' },
      { needed: '' },
      { low: 2 },
    ];
    const good = { n: 1, t: 'ok', path: 'a.b', needed: 1, low: 1, high: 2 };
    const result = await write(
      'table: named',
      many(250, (id) => ({ id, ...good, ...faults[id] })),
    );
    expect(messages(result).map((message) => message.split(':')[0])).toEqual([
      ...['n', 't', 't', 'path', 'needed'].map((name) => `Column '${name}'`),
      "Columns 'low', 'high'",
    ]);
    expect(await sql('SELECT count(*)::int FROM named')).toEqual([[244]]);
  });

  const inUtc = (column) => `to_char(${column} AT TIME ZONE 'UTC', 'MM-DD HH24:MI')`;

  it("never lets the server's zone or date style decide", async () => {
    await sql(`CREATE DOMAIN instant AS timestamptz; CREATE TYPE span AS (since timestamptz);
      CREATE TABLE unsure (at instant, d date, ts timestamp, list timestamptz[], range tstzrange, s span, tz timetz)`);
    const local = '2026-03-11 10:00';
    const { rejected } = await write('table: unsure', [
      ...[{ at: local }, { at: '2026-03-11' }, { list: [local] }, { list: `{"${local}"}` }],
      ...[{ range: `[${local},)` }, { s: { since: local } }],
      ...[{ d: '11.03.2026' }, { ts: '03/11/26 10:00' }, { at: 'now' }, { d: 260311 }, { tz: '10:00' }],
    ]);
    expect(rejected.map(({ code }) => code)).toEqual([
      ...many(6, () => 'TIME_ZONE_MISSING'),
      ...many(5, () => 'ROW_REJECTED'),
    ]);
    expect(rejected[0].message).toMatch(/^Column 'at'.*'timeZone'/);
  });

  it('reads times without a zone in timeZone, and refuses those that it skips or repeats', async () => {
    await sql('CREATE TABLE zoned (at timestamptz PRIMARY KEY)');
    const times = [
      '03-29T01:30',
      '03-29T02:30',
      '03-29 03:30',
      '10-25T02:30',
      '10-25T02:30+01:00',
      '12-30T24:00',
    ];
    const { rejected } = await write(
      'table: zoned, timeZone: Europe/Vienna',
      times.map((time) => ({ at: `2026-${time}` })),
    );
    expect(rejected.map(({ code }) => code)).toEqual(['SKIPPED_TIME', 'AMBIGUOUS_TIME']);
    expect((await sql(`SELECT ${inUtc('at')} FROM zoned ORDER BY at`)).flat()).toEqual([
      '03-29 00:30',
      '03-29 01:30',
      '10-25 01:30',
      '12-30 23:00',
    ]);
  });

  it('stores a time with an offset as UTC in a column without a zone', async () => {
    await sql('CREATE TABLE plain (at timestamp PRIMARY KEY)');
    await write(
      'table: plain',
      ['+02:00', '+01', ''].map((offset) => ({ at: `2026-10-25T02:30:00.25${offset}` })),
    );
    expect((await sql('SELECT at::time::text FROM plain ORDER BY 1')).flat()).toEqual([
      '00:30:00.25',
      '01:30:00.25',
      '02:30:00.25',
    ]);
  });

  it.each([1, 300])('notices changed columns before a batch of %i', async (count) => {
    const table = `altered${count}`;
    await sql(`CREATE TABLE ${table} (id int PRIMARY KEY, n numeric(6,1), t varchar(3), at timestamp)`);
    const { send } = await load(`table: ${table}, timeZone: Europe/Vienna`);
    let next = 0;
    const sendAfter = async (change, values) => {
      await sql(`ALTER TABLE ${table} ${change}`);
      return send(many(count, () => ({ id: ++next, n: 1, t: 'a', at: '2026-01-01T12:00', ...values })));
    };
    const last = async (what) => (await sql(`SELECT ${what} FROM ${table} WHERE id = ${next}`))[0][0];
    await sendAfter('ALTER t SET NOT NULL', {});
    await sendAfter('ALTER n TYPE numeric(10,4)', { n: 7.3456 });
    expect(await last('n')).toBe('7.3456');
    expect(await sendAfter('ALTER t TYPE text', { t: 'abcdef' })).toEqual([]);
    expect(await sendAfter('ALTER t DROP NOT NULL', { t: null })).toEqual([]);
    await sendAfter('ALTER at TYPE timestamptz', {});
    expect(await last(inUtc('at'))).toBe('01-01 11:00');
  });

  describe('from an export', () => {
    async function run(name, edit = (yaml) => yaml) {
      const fixture = join(__dirname, 'fixtures', name);
      const folder = tempFolder({
        'dataflow.yaml': edit(
          readFileSync(join(fixture, 'dataflow.yaml'), 'utf8').replace(
            'directory: inbox',
            'settleSeconds: 0, directory: inbox',
          ),
        ),
      });
      cpSync(join(fixture, 'inbox'), join(folder, 'inbox'), { recursive: true, preserveTimestamps: true });
      await sql(`DROP TABLE IF EXISTS autumn; ${readFileSync(join(fixture, 'schema.sql'), 'utf8')}`);
      return runCli(['run', 'dataflow.yaml', '--once'], { cwd: folder, env: { DATABASE_URL: postgres.url } });
    }

    it('keeps day and month apart', async () => {
      await run('day-month-swapped');
      expect((await sql('SELECT zeit::date::text FROM swapped ORDER BY 1')).flat()).toEqual([
        '2026-03-11',
        '2026-03-12',
        '2026-03-13',
      ]);
    });

    it('keeps both autumn hours with timeZone on the trigger, and refuses them without', async () => {
      const stored = async () =>
        (await sql(`SELECT ${inUtc('zeit')} || ' ' || kwh FROM autumn ORDER BY zeit`)).flat();
      const { stdout } = await run('autumn-hour');
      expect(countersIn(stdout).Ingest).toEqual([6, 2, 4, 0]);
      expect(await stored()).toEqual(['10-24 23:30 1.1', '10-25 02:00 1.6']);
      await run('autumn-hour', (yaml) => yaml.replace('directory:', 'timeZone: Europe/Vienna, directory:'));
      expect(await stored()).toEqual([
        '10-24 23:30 1.1',
        '10-25 00:00 1.2',
        '10-25 00:30 1.3',
        '10-25 01:00 1.4',
        '10-25 01:30 1.5',
        '10-25 02:00 1.6',
      ]);
    });

    it('makes NULL of empty cells', async () => {
      await run('empty-cell');
      expect(await sql('SELECT * FROM gaps ORDER BY 1')).toEqual([
        ['A', 7.5, '810'],
        ['B', null, '845'],
        ['C', 6.9, null],
      ]);
    });
  });
});

describe('keys', () => {
  it.each([
    [
      'the same fields',
      [
        { id: '1', a: 1 },
        { id: 1, a: 2 },
      ],
      [1, 2, null],
    ],
    [
      'other fields',
      [
        { id: 0, a: 0 },
        { id: '1', a: 1, b: 1 },
        { id: 1, a: 2 },
      ],
      [1, 2, 1],
    ],
  ])('compares them as their column does, in records with %s', async (_, records, row) => {
    await sql('DROP TABLE IF EXISTS typed; CREATE TABLE typed (id int PRIMARY KEY, a int, b int)');
    await write('table: typed', records);
    expect(await sql('SELECT * FROM typed WHERE id = 1')).toEqual([row]);
  });

  it('reports a bad record even if a later one replaces it', async () => {
    await sql('CREATE TABLE replaced (id int PRIMARY KEY, n int CHECK (n > 0))');
    const { rejected } = await write('table: replaced', [
      { id: 1, n: -1 },
      { id: 1, n: 1 },
    ]);
    expect(rejected).toMatchObject([{ record: { n: -1 } }]);
  });

  it.each(['', 'DEFERRABLE'])('updates a part of a row under a %s primary key', async (kind) => {
    await sql(
      `DROP TABLE IF EXISTS part; CREATE TABLE part (id int PRIMARY KEY ${kind}, a int NOT NULL, b int)`,
    );
    const result = await write('table: part', [
      { id: 1, a: 1, b: 1 },
      { id: 1, b: 2 },
      { id: 2, b: 2 },
    ]);
    expect(messages(result)).toEqual([expect.stringMatching(/^Column 'a'/)]);
    expect(await sql('SELECT * FROM part')).toEqual([[1, 1, 2]]);
  });

  it('lets the later run win, though it reaches the node first', async () => {
    await sql('CREATE TABLE overtaken (id int PRIMARY KEY, v int)');
    const lookUp = `{ type: ToPipelineDataEvent@1, targetPipelineRtId: ${'a'.repeat(24)}, awaitResult: true }`;
    const { send } = await load('', postgres.url, node('table: overtaken').replace('[', `[${lookUp}, `));
    const order = new RunOrder(false);
    const answers: ((result: undefined) => void)[] = [];
    const call = () => new Promise<undefined>((resolve) => answers.push(resolve));
    const sent = many(3, (v) => send([{ id: 1, v }], newRun({ order, outside: { call } })));
    for (const answer of answers.reverse()) {
      answer(undefined);
      await new Promise(setImmediate);
    }
    await Promise.all(sent);
    expect(await sql('SELECT v FROM overtaken')).toEqual([[2]]);
  });

  it('does not deadlock when several writers have the same keys in any order', async () => {
    await sql('CREATE TABLE contended (id int PRIMARY KEY, a int NOT NULL, b int)');
    await sql(`CREATE FUNCTION slowly() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN IF NEW.id % 100 = 0 THEN PERFORM pg_sleep(0.005); END IF; RETURN NEW; END';
      CREATE TRIGGER slowly BEFORE INSERT OR UPDATE ON contended FOR EACH ROW EXECUTE FUNCTION slowly()`);
    const writers = await Promise.all(many(4, () => load('table: contended')));
    const strides = [1, 499, 7, 313];
    await Promise.all(
      writers.map(async ({ send }, writer) => {
        for (let round = 0; round < 4; round++) {
          const fields = round > 1 && writer % 2 ? { b: round } : { a: round, b: round };
          expect(await send(many(500, (n) => ({ id: (n * strides[writer]) % 500, ...fields })))).toEqual([]);
        }
      }),
    );
    expect(postgres.log).not.toContain('deadlock');
    expect(await sql('SELECT b, count(*)::int FROM contended GROUP BY 1')).toEqual([[3, 500]]);
  });
});

describe('outages', () => {
  it('shows a wait for a lock', async () => {
    await sql('CREATE TABLE locked (id int PRIMARY KEY)');
    const holder = new Client(postgres.url);
    await holder.connect();
    await holder.query('BEGIN; LOCK TABLE locked');
    const { send, outage } = await load('table: locked');
    const sent = Promise.all(many(30, (id) => send([{ id }])));
    expect(await outage()).toBe('Another session holds a lock on the table locked or its rows');
    await holder.end();
    expect((await sent).flat()).toEqual([]);
  });

  it.each([
    [
      'a sequence that is used up',
      'ALTER SEQUENCE setup_n_seq MAXVALUE 2',
      'maximum value',
      'ALTER SEQUENCE setup_n_seq NO MAXVALUE',
    ],
    ['a key without an index', 'DROP INDEX setup_id', 'no unique', 'CREATE UNIQUE INDEX ON setup (id)'],
  ])('blames no record for %s', async (_, fault, reason, repair) => {
    await sql(`DROP TABLE IF EXISTS setup; CREATE TABLE setup (n serial, id int);
      CREATE UNIQUE INDEX setup_id ON setup (id); ${fault}`);
    const { send, outage } = await load('table: setup, key: [id]');
    const sent = send(many(300, (id) => ({ id })));
    expect(await outage()).toContain(reason);
    await sql(repair);
    expect(await sent).toEqual([]);
  });
});

describe('the URL', () => {
  const connect = (url) => load('table: reached', url);
  beforeAll(() => sql('CREATE TABLE reached (tls bool)'));

  it('may list several servers, of which the one that takes writes is used', async () => {
    const login = `postgres://postgres:${postgres.password}@127.0.0.1:${await freePort()},127.0.0.1:${postgres.port}`;
    expect(await (await connect(`${login}/postgres`)).send([{ tls: null }])).toEqual([]);
    await sql('CREATE DATABASE standby');
    await sql('ALTER DATABASE standby SET default_transaction_read_only = on');
    const { send, outage } = await connect(`${login}/standby`);
    const run = newRun();
    const sent = send([{ tls: null }], run);
    expect(await outage()).toMatch(/ECONNREFUSED.*standby/);
    run.interrupt('Enough');
    await expect(sent).rejects.toThrow(HandBackError);
  });

  it('means by sslmode what psql does', async () => {
    const attempt = async (query) => {
      const { send, outageNow } = await connect(`${postgres.url}?${query}`);
      const run = newRun();
      let outcome;
      send([{ tls: null }], run).then(
        () => (outcome = 'written'),
        () => {},
      );
      outcome = await waitFor(() => outcome ?? outageNow());
      run.interrupt('Enough');
      return outcome;
    };
    expect(await attempt('sslmode=prefer')).toBe('written');
    expect(await attempt('sslmode=require')).toContain('does not support SSL');

    const { caFile, certFile, keyFile } = await createCertificates();
    if (isRoot) for (const path of [keyFile, join(keyFile, '..')]) chownSync(path, 65534, 65534);
    for (const setting of [`ssl_cert_file = '${certFile}'`, `ssl_key_file = '${keyFile}'`, 'ssl = on'])
      await sql(`ALTER SYSTEM SET ${setting}`);
    await postgres.stop();
    await postgres.start();
    expect(await attempt('sslmode=require')).toBe('written');
    expect(await attempt('sslmode=verify-full')).toMatch(/certificate/);
    expect(await attempt(`sslmode=verify-full&sslrootcert=${caFile}`)).toBe('written');
  });
});
