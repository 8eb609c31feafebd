import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { idOf, onPoll, writeDataflow } from '../e2e/dataflow-files';
import { newVhost, startHost, startProxy, startSftp, tempFolder, waitFor } from '../support';
import { startLedger } from './ledger';

const TAKEOVER_MS = 10_000;
const TIMERS = ['polling', 'cron'];
const FILE_TRIGGERS = ['directory', 'sftp'];

/** Only an ImportRt file has cron triggers. This one runs `node` every second. */
function writeCronModel(node) {
  const entity = (name, type, attributes, ...links) => ({
    rtId: idOf(name),
    ckTypeId: `System.Communication/${type}`,
    associations: [{ roleId: 'System/ParentChild', targetRtId: idOf('F') }, ...links],
    attributes: Object.entries(attributes).map(([id, value]) => ({ id, value })),
  });
  const definition = { triggers: [{ type: 'FromPipelineTriggerEvent@1' }], transformations: [node] };
  const entities = [
    entity('K', 'Pipeline', { 'System.Communication/PipelineDefinition': stringify(definition) }),
    entity(
      'T',
      'PipelineTrigger',
      { 'System.Bot/CronExpression': '* * * * * ?' },
      { roleId: 'System.Communication/Triggers', targetRtId: idOf('K') },
    ),
  ];
  return join(tempFolder({ 'model.yaml': stringify({ entities }) }), 'model.yaml');
}

it('runs timers and file triggers on one replica at a time, and reads no file twice', async () => {
  const [broker, ledger, sftp] = await Promise.all([newVhost(), startLedger(), startSftp()]);
  const inbox = tempFolder();

  /** Each has a new state folder. */
  async function startReplica(name) {
    const reading = { settleSeconds: 0.1, pollSeconds: 0.1 };
    const file = writeDataflow({
      P: [onPoll({}, '00:00:00.1'), ledger.node('polling', name)],
      D: [{ type: 'FromDirectory@1', directory: inbox, ...reading }, ledger.node('directory', name)],
      S: [{ type: 'FromSftp@1', serverConfiguration: 'server', ...reading }, ledger.node('sftp', name)],
    });
    const { host, port, username, privateKey, hostKey } = sftp;
    appendFileSync(
      file,
      stringify({ configurations: { server: { host, port, username, privateKey, hostKey } } }),
    );
    const proxy = await startProxy(broker);
    const cron = writeCronModel(ledger.node('cron', name));
    return { proxy, host: await startHost(['run', file, cron, '--broker', proxy.through(broker)]) };
  }

  const readersOf = (book, name) =>
    ledger.entries(book).flatMap(({ replica, value }) => (value.records[0].name === name ? replica : []));
  async function deliverFile(name) {
    for (const folder of [inbox, sftp.root])
      writeFileSync(join(folder, `${name}.jsonl`), `{"name":"${name}"}\n`);
    await waitFor(() => FILE_TRIGGERS.every((book) => readersOf(book, name).length > 0));
  }
  async function worksOn(replica) {
    await deliverFile(replica);
    await waitFor(() => TIMERS.every((book) => ledger.entries(book).at(-1)?.replica === replica));
    const at = performance.now();
    // Once a later scan has read this one, the earlier file is remembered.
    await deliverFile(`after-${replica}`);
    return at;
  }

  const first = await startReplica('first');
  await worksOn('first');

  const second = await startReplica('second');
  const killedAt = performance.now();
  await first.host.kill();
  expect((await worksOn('second')) - killedAt).toBeLessThan(TAKEOVER_MS);

  const third = await startReplica('third');
  const frozenAt = performance.now();
  second.proxy.freeze();
  // A frozen holder may read a file that arrives before it notices, but cannot remember it.
  await second.host.waitForLog('Giving up 4 lease');
  expect((await worksOn('third')) - frozenAt).toBeLessThan(TAKEOVER_MS);
  second.proxy.thaw();
  await second.host.ready();

  await second.host.kill();
  await third.host.kill();
  await startReplica('fourth');
  await worksOn('fourth');

  const replicas = ['first', 'second', 'third', 'fourth'];
  for (const book of [...TIMERS, ...FILE_TRIGGERS]) {
    const shifts = ledger
      .entries(book)
      .map(({ replica }) => replica)
      .filter((replica, index, all) => replica !== all[index - 1]);
    expect({ book, shifts }).toEqual({ book, shifts: replicas });
  }
  for (const book of FILE_TRIGGERS)
    expect(replicas.flatMap((name) => readersOf(book, name))).toEqual(replicas);
}, 180_000);
