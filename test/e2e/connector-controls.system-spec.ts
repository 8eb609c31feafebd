import { mkdirSync, readdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, freePort, LOOPBACK, startHost, startPostgres, startSftp } from '../support';
import { writeDataflow } from './dataflow-files';
import { control, stateOf } from './outages';

it('tries, pauses and mends a chain from SFTP over SDC RPC to PostgreSQL', async () => {
  const [sftp, postgres, port] = await Promise.all([startSftp(), startPostgres(), freePort()]);
  await postgres.sql('CREATE TABLE readings (n int PRIMARY KEY)');
  const [inbox, copies] = ['inbox', 'copies'].map((name) => join(sftp.root, name));
  for (const folder of [inbox, copies]) mkdirSync(folder);
  const write = (password: string, file?: string) =>
    writeDataflow(
      {
        R: [
          { type: 'FromSdcRpc@1', configuration: 'link' },
          { type: 'ToPostgres@1', configuration: 'db', table: 'readings' },
        ],
        S: [
          {
            type: 'FromSftp@1',
            serverConfiguration: 'scada',
            remoteDirectory: inbox,
            pollSeconds: 0.1,
            settleSeconds: 0,
            filePattern: '*.jsonl',
          },
          { type: 'ToSdcRpc@1', configuration: 'link' },
          {
            type: 'SftpUpload@1',
            serverConfiguration: 'scada',
            remoteDirectory: copies,
            fileNamePath: '$.origin.file',
            path: '$.origin.file',
          },
        ],
      },
      file,
      {
        db: {
          url: `postgres://${postgres.user}@${LOOPBACK}:${postgres.port}/${postgres.database}`,
          password,
        },
        link: { rpcId: 'shared-secret', port, receivers: `${LOOPBACK}:${port}` },
        scada: {
          host: sftp.host,
          port: sftp.port,
          username: sftp.username,
          privateKeyFile: sftp.privateKeyFile,
          hostKey: sftp.hostKey,
        },
      },
    );
  const file = write(postgres.password);
  const host = await startHost(['run', file]);
  const stored = async () => (await postgres.sql('SELECT n FROM readings ORDER BY n')).flat().map(Number);
  const drop = (n: number) => {
    writeFileSync(join(sftp.root, 'next'), `{"n":${n}}\n`);
    renameSync(join(sftp.root, 'next'), join(inbox, `${n}.jsonl`));
  };
  const reaches = (name: string, state: string) =>
    host.waitFor(async () => (await stateOf(host, name)) === state);
  const notMadeBy = async (name: string) => {
    const response = await host.fetch(`/api/pipelines/${name}/trial`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ input: '{"records":[{"n":99}],"origin":{"file":"trial.txt"}}' }),
    });
    const { error, notMade } = await response.json();
    return error ?? notMade.map(({ node }) => node.type);
  };

  expect(await notMadeBy('S')).toEqual(['ToSdcRpc@1', 'SftpUpload@1']);
  expect(await notMadeBy('R')).toEqual(['ToPostgres@1']);
  expect([await stored(), readdirSync(copies)]).toEqual([[], []]);

  // The sender waits for a receiver that is paused, and can be paused meanwhile.
  await control(host, 'pause', 'R');
  drop(1);
  await reaches('S', 'outage');
  expect(await control(host, 'pause', 'S')).toBe('paused');
  await control(host, 'resume', 'R');
  await reaches('R', 'running');
  expect(await stored()).toEqual([]);
  await control(host, 'resume', 'S');
  await eventually(async () => expect(await stored()).toEqual([1]));

  write('wrong-password', file);
  host.process.kill('SIGHUP');
  await host.waitForLog('Reloaded');
  drop(2);
  await reaches('R', 'outage');
  write(postgres.password, file);
  host.process.kill('SIGHUP');
  await eventually(async () =>
    expect([await stored(), readdirSync(copies)]).toEqual([
      [1, 2],
      ['1.jsonl', '2.jsonl'],
    ]),
  );
  expect((await host.stop()).code).toBe(0);
});
