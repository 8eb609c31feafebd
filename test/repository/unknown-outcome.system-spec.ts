import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { newVhost, runCli, startHost, tempFolder } from '../support';
import { startRepository } from './stand-in';

const id = (n) => `${n}`.padStart(24, '0');
const pipeline = (n, trigger, nodes, more = '') =>
  `{ name: P${n}, rtId: '${id(n)}', ${more} definition: { triggers: [${trigger}], transformations: [${nodes}] } }`;
const FILE = '{ type: FromDirectory@1, directory: in }';
const EVENT = '{ type: FromPipelineDataEvent@1 }';
const INSERT = `{ type: CreateUpdateInfo@1, ckTypeId: Farm/Field, updateKind: Insert, targetPath: u, targetValueKind: Array, attributeUpdates: [{ attributeName: name, value: a }] },
  { type: ApplyChanges@2, entityUpdatesPath: u }`;
const LOOP = `{ type: ForEach@1, iterationPath: records, transformations: [${INSERT}] }`;
const SENDER = pipeline(2, FILE, `{ type: ToPipelineDataEvent@1, targetPipelineRtId: '${id(1)}' }`);
const ERRORS = pipeline(3, EVENT, '{ type: Logger@1, messagePath: "$.records[0].error.code" }');
const inserting = (trigger, nodes) => [pipeline(1, trigger, nodes, 'errorPipeline: P3,'), ERRORS];

/** Resolves when the repository has stored the first insert, which it never answers. */
async function startInsert(pipelines: string[], flags: string[], moreEnv = {}) {
  const repository = await startRepository();
  repository.intercept = (name, execute) =>
    name === 'Apply' && repository.named(name).length === 1 ? execute().then(() => undefined) : execute();
  const text = `{ tenantId: farm, rtId: '${id(9)}', configurations: { repository: ${JSON.stringify(repository.settings)} }, pipelines: [${pipelines}] }`;
  const file = join(tempFolder({ 'd.yaml': text, 'in/a.csv': 'n,m\n1,2\n3,4\n' }), 'd.yaml');
  const env = { DATAFLOW_STATE_DIR: tempFolder(), ...moreEnv };
  const host = await startHost(['run', file, '--shutdown-timeout', '1', ...flags], env);
  await host.waitFor(() => repository.store.entities.length === 1);
  return {
    host,
    change: () => writeFileSync(file, text.replace('value: a', 'value: b')),
    setAside: async () => (await runCli(['errors', 'list', file], { env })).stdout,
    async insertsAfterRestart() {
      await host.stop();
      await runCli(['run', file, '--once'], { env });
      return repository.store.entities.length;
    },
  };
}

describe('an insert whose answer is not awaited any longer is not sent again', () => {
  it('after a stop', async () => {
    const env = { DATAFLOW_BROKER_URL: await newVhost() };
    const { insertsAfterRestart, setAside } = await startInsert(
      [...inserting(EVENT, INSERT), SENDER],
      [],
      env,
    );
    expect(await insertsAfterRestart()).toBe(1);
    expect(await setAside()).toContain('ApplyChanges@2');
  });

  it('after a reload, also if other rounds of its loop have failed first', async () => {
    const { host, change, insertsAfterRestart } = await startInsert(inserting(FILE, LOOP), ['--watch']);
    change();
    await host.waitForLog('may have been stored');
    expect(await insertsAfterRestart()).toBe(1);
  });

  it("after the run's time limit", async () => {
    const { host, insertsAfterRestart } = await startInsert(inserting(FILE, INSERT), ['--run-timeout', '2']);
    await host.waitForLog('OUTCOME_UNKNOWN');
    expect(await insertsAfterRestart()).toBe(1);
  });
});
