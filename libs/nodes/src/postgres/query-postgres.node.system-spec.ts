import { fromPlain, stringifyJson } from '@dataflow-host/pipeline';
import { checkPipeline, loadPipeline, newRun } from '../../../../test/engine/run-pipeline';
import { onCleanUp, type Postgres, startPostgres, startProxy, waitFor } from '../../../../test/support';

let postgres: Postgres;
beforeAll(async () => {
  postgres = await startPostgres();
  await postgres.sql(`
    ALTER DATABASE postgres SET timezone = 'America/New_York';
    ALTER DATABASE postgres SET datestyle = 'German, DMY';
    CREATE TABLE meters (id text PRIMARY KEY, factor numeric);
    INSERT INTO meters VALUES ('a', 1.50), ('b', 40);
    CREATE FUNCTION noted(id text) RETURNS text LANGUAGE plpgsql AS 'BEGIN RAISE LOG ''asked for %'', id; RETURN id; END'`);
});

const query = (sql, more = {}) => ({ type: 'QueryPostgres@1', configuration: 'db', sql, ...more });
const forEachRecord = (...transformations) => ({ type: 'ProcessRecords@1', transformations });
const settings = () => ({ configurations: `db: { url: "${postgres.url}" }` });

async function load(...transformations) {
  const pipeline = await loadPipeline(JSON.stringify({ transformations }), settings());
  onCleanUp(() => pipeline.close());
  const text = async (input = {}, run = newRun()) =>
    stringifyJson(await pipeline.execute(fromPlain(input), run));
  return {
    text,
    value: async (input = {}, run = newRun()) => JSON.parse(await text(input, run)),
    outage: () => waitFor(() => pipeline.nodes[0].outage),
  };
}
const resultOf = async (node, input = {}, run = newRun()) => (await load(node)).value(input, run);

/** How often the server has called `noted`, once all that it logged so far has arrived. */
async function timesAsked(id) {
  const marker = `marker ${Math.random()}`;
  await postgres.sql(`SELECT noted('${marker}')`);
  await waitFor(() => postgres.log.includes(`asked for ${marker}`));
  return postgres.log.split(`LOG:  asked for ${id}\n`).length - 1;
}

it('gives every value exactly, whatever the settings of the server', async () => {
  const { text } = await load(
    query(`SELECT 9007199254740993 AS big, 0.10000000000000000001 AS exact, 0.1::float8 + 0.2 AS float, 'NaN'::float8 AS nan,
      true AS yes, NULL AS nothing, '{"a": 1.0}'::jsonb AS json, '\\x00ff'::bytea AS bytes, interval '90 min' AS span,
      date '2026-03-11' AS day, timestamp '2026-03-11 10:00:00.123456' AS clock, timestamptz '2026-03-11 10:00+01' AS at,
      ARRAY[[1.50, NULL]] AS numbers, ARRAY['a,"b"', 'NULL'] AS texts`),
  );
  expect(await text()).toBe(
    '[{"big":9007199254740993,"exact":0.10000000000000000001,"float":0.30000000000000004,"nan":"NaN",' +
      '"yes":true,"nothing":null,"json":{"a":1.0},"bytes":"AP8=","span":"PT1H30M",' +
      '"day":"2026-03-11","clock":"2026-03-11T10:00:00.123456","at":"2026-03-11T09:00:00Z",' +
      '"numbers":[[1.50,null]],"texts":["a,\\"b\\"","NULL"]}]',
  );
});

it('takes parameters as values and never as SQL', async () => {
  const node = query('SELECT $1::text AS t, $2::text[] AS list, $3::jsonb AS j, $4::int AS none', {
    parameters: ['$.t', '$.list', '$.list', '$.none'],
    singleRow: true,
  });
  const input = { t: "'; DROP TABLE meters; --", list: ['a"\\,', null, '{}'] };
  expect(await resultOf(node, input)).toEqual({ ...input, j: input.list, none: null });
});

it('reads times and counts days in timeZone, and guesses no date', async () => {
  const day = (more = {}) =>
    query(`SELECT date_trunc('day', $1::timestamptz) AS day`, { parameters: ['$.at'], ...more });
  expect(await resultOf(day({ timeZone: 'Europe/Vienna' }), { at: '2026-03-11 00:30' })).toEqual([
    { day: '2026-03-10T23:00:00Z' },
  ]);
  expect(await resultOf(day(), { at: '2026-03-11T00:30:00Z' })).toEqual([{ day: '2026-03-11T00:00:00Z' }]);
  await expect(resultOf(day(), { at: '2026-03-11 00:30' })).rejects.toMatchObject({
    code: 'TIME_ZONE_MISSING',
  });
  await expect(resultOf(day(), { at: '11.03.2026' })).rejects.toThrow('Parameter $1: Expected an ISO date');
});

it.each([
  ['TOO_MANY_ROWS', query('SELECT generate_series(1, 1e9)', { maxRows: 5 })],
  ['TOO_MANY_ROWS', query('TABLE meters', { singleRow: true })],
  ['QUERY_TIMEOUT', query('SELECT pg_sleep(60)', { timeoutSeconds: 0.3 })],
  ['QUERY_REJECTED', query('SELECT $1::int', { parameters: ['$.t'] })],
])('fails with %s', async (code, node) => {
  await expect(resultOf(node, { t: 'x' })).rejects.toMatchObject({ code });
});

const lookUp = (more = {}) =>
  query('SELECT factor, noted($1) FROM meters WHERE id = left($1, 1)', {
    parameters: ['$.id'],
    singleRow: true,
    targetPath: '$.meter',
    ...more,
  });

it.each([1, 8])('asks once for a key that a run repeats, %i at a time', async (maxDegreeOfParallelism) => {
  const ids = ['a', 'b', 'c'].map((id) => id + maxDegreeOfParallelism);
  const { value } = await load({ ...forEachRecord(lookUp()), maxDegreeOfParallelism });
  const input = { records: Array.from({ length: 300 }, (_, n) => ({ id: ids[n % 3] })) };
  const { records } = await value(input);
  expect(records.slice(-3).map(({ meter }) => meter?.factor)).toEqual([1.5, 40, undefined]);
  await value(input);
  expect(await timesAsked(ids[0])).toBe(2);
});

it('uses a result again in other runs with cacheFor', async () => {
  const { value } = await load(lookUp({ cacheFor: '01:00:00' }));
  await value({ id: 'a-cached' });
  expect(await value({ id: 'a-cached' })).toMatchObject({ meter: { factor: 1.5 } });
  expect(await timesAsked('a-cached')).toBe(1);
});

it('repeats no result that is meant to be new, or that the run has changed', async () => {
  await postgres.sql('CREATE SEQUENCE numbers; CREATE TABLE seen (n serial)');
  const into = (name) => ({ singleRow: true, targetPath: `$.${name}` });
  const { value } = await load(
    forEachRecord(
      query('SELECT gen_random_uuid() AS n', into('uuid')),
      query('SELECT count(*) AS n FROM seen', into('count')),
      query('INSERT INTO seen DEFAULT VALUES', into('inserted')),
    ),
    forEachRecord(query(`SELECT nextval('numbers') AS n`, into('next'))),
  );
  const { records } = await value({ records: [{}, {}] });
  expect(records).toMatchObject([
    { count: { n: 0 }, next: { n: 1 } },
    { count: { n: 1 }, next: { n: 2 } },
  ]);
  expect(records[0].uuid).not.toEqual(records[1].uuid);
});

it.each(['DELETE FROM meters', 'WITH gone AS (DELETE FROM meters RETURNING id) TABLE gone'])(
  'does not run %s in a dry run',
  async (sql) => {
    expect(await resultOf(query(sql), {}, newRun({ isDryRun: true }))).toEqual([]);
    expect(await resultOf(query('TABLE meters'), {}, newRun({ isDryRun: true }))).toHaveLength(2);
  },
);

it('waits for a table that is missing and for a server that is away', async () => {
  const { value, outage } = await load(query('SELECT n FROM later WHERE n = $1', { parameters: ['$.n'] }));
  const first = value({ n: 1 });
  expect(await outage()).toContain('"later" does not exist');
  await postgres.sql('CREATE TABLE later AS SELECT 1 AS n');
  expect(await first).toEqual([{ n: 1 }]);
  await postgres.stop();
  const second = value({ n: 1 });
  await outage();
  await postgres.start();
  expect(await second).toEqual([{ n: 1 }]);
});

it('gives up a connection that has fallen silent, and asks again on a new one', async () => {
  const proxy = await startProxy(postgres.url);
  const transformations = [query('SELECT 1 AS n', { timeoutSeconds: 1 })];
  const configurations = `db: { url: "${proxy.through(postgres.url)}" }`;
  const pipeline = await loadPipeline(JSON.stringify({ transformations }), { configurations });
  onCleanUp(() => pipeline.close());
  const ask = () => pipeline.execute(fromPlain({}), newRun());
  await ask();
  proxy.freeze();
  const answer = ask();
  expect(await waitFor(() => pipeline.nodes[0].outage)).toContain('PostgreSQL has not answered for 6 s');
  proxy.thaw();
  expect(stringifyJson(await answer)).toBe('[{"n":1}]');
});

it('shares its connections with ToPostgres@1', async () => {
  const configurations = `db: { url: "${postgres.url}?application_name=shared" }`;
  const transformations = [
    { type: 'ToPostgres@1', configuration: 'db', table: 'meters', path: '$' },
    query('SELECT 1'),
  ];
  const pipeline = await loadPipeline(JSON.stringify({ transformations }), { configurations });
  const sessions = async () =>
    (await postgres.sql(`SELECT FROM pg_stat_activity WHERE application_name = 'shared'`)).length;
  await pipeline.execute(fromPlain({ id: 'b', factor: 40 }), newRun());
  expect(await sessions()).toBe(1);
  await pipeline.close();
  await waitFor(async () => (await sessions()) === 0);
});

it.each([
  [query('-- first\nSET timezone = 0'), 'must begin with one of SELECT'],
  [query('DELETE FROM meters', { cacheFor: '00:01:00' }), 'cannot be cached'],
])('refuses %j at load', async (node, message) => {
  const { problems } = await checkPipeline(JSON.stringify({ transformations: [node] }), settings());
  expect(() => problems.throwIfErrors()).toThrow(message);
});
