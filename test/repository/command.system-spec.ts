import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT, runCli, startHost, tempFolder } from '../support';
import { startRepository } from './stand-in';

const EXAMPLE = join(PROJECT_ROOT, 'examples/turbines-repository');
const WIND = {
  types: {
    'Wind/Turbine': { attributes: { ReadAt: 'DATE_TIME', WindSpeed: 'DOUBLE', ActivePower: 'DOUBLE' } },
  },
  records: {},
  roles: [],
};
const flagsFor = ({ url }) => [
  '--repository',
  url,
  '--issuer',
  url,
  '--client-id',
  'host',
  '--client-secret',
  's3cret',
];
/** The stand-in serves the tenant `farm`. */
const dataflow = () =>
  readFileSync(join(EXAMPLE, 'dataflow.yaml'), 'utf8')
    .replace('windpark', 'farm')
    .replace('../turbines', join(PROJECT_ROOT, 'examples/turbines'));

describe('the turbine example for the repository', () => {
  it("leaves each turbine's last reading in one entity, also when the file is read twice", async () => {
    const repository = await startRepository(WIND);
    const rows = readFileSync(join(PROJECT_ROOT, 'examples/turbines/inbox/turbines-432.csv'), 'utf8')
      .trim()
      .split(/\r?\n/)
      .slice(1)
      .map((line) => line.split(','))
      .filter((cells) => cells.every(Boolean));
    const expected = Object.fromEntries(
      rows.map(([id, ReadAt, wind, power]) => [id, { ReadAt, WindSpeed: +wind, ActivePower: +power }]),
    );
    for (let times = 0; times < 2; times++) {
      const exit = await runCli(['run', 'd.yaml', '--once', ...flagsFor(repository)], {
        cwd: tempFolder({ 'd.yaml': dataflow() }),
      });
      expect(exit).toMatchObject({ code: 0 });
      expect(
        repository.store.entities
          .map(({ rtWellKnownName, attributes }) => [rtWellKnownName, attributes])
          .sort(),
      ).toEqual(Object.entries(expected).sort());
    }
    expect(repository.named('Apply')).toHaveLength(2);
  });

  it('does not start without a repository', async () => {
    const exit = await runCli(['run', EXAMPLE, '--once'], { cwd: tempFolder() });
    expect(exit).toMatchObject({ code: 2, stderr: expect.stringContaining('set --repository') });
  });
});

const INSERT = `transformations: [
  { type: CreateUpdateInfo@1, ckTypeId: Farm/Field, updateKind: Insert, targetPath: u, targetValueKind: Array, attributeUpdates: [{ attributeName: name, value: a }] },
  { type: ApplyChanges@1, path: u }]`;

it('exec writes to the repository, except in a dry run', async () => {
  const repository = await startRepository();
  const cwd = tempFolder({ 'p.yaml': INSERT });
  for (const [more, count] of [
    [['--dry-run'], 0],
    [[], 1],
  ] as const) {
    expect(
      await runCli(['exec', 'p.yaml', '--tenant', 'farm', ...flagsFor(repository), ...more], { cwd }),
    ).toMatchObject({ code: 0 });
    expect(repository.store.entities).toHaveLength(count);
  }
});

it('a scheduled run waits out an outage, which shows in the log, and an HTTP caller gets 503', async () => {
  const repository = await startRepository();
  const { intercept } = repository;
  repository.intercept = () => [503];
  const definition = `{ triggers: [{ type: FromSchedule@1, cron: '@every_second' }, { type: FromHttpRequest@1, method: Get, path: /go }], ${INSERT.replaceAll('\n', ' ')} }`;
  const id = '1'.padStart(24, '0');
  const folder = tempFolder({
    'd.yaml': `{ tenantId: farm, rtId: ${id}, pipelines: [{ name: P, rtId: ${id}, definition: ${definition} }] }`,
  });
  const host = await startHost(['run', folder, ...flagsFor(repository)]);
  await host.waitForLog('is paused and keeps trying');
  expect(await host.status('/farm/go')).toBe(503);
  repository.intercept = intercept;
  await host.waitFor(() => repository.store.entities.length > 0);
  expect(host.logLines('A run failed')).toEqual([expect.stringContaining('the caller is told')]);
  await host.stop();
});
