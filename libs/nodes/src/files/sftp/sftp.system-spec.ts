import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { loadPipeline, newRun, runPipeline } from '../../../../../test/engine/run-pipeline';
import { HandBackError } from '@dataflow-host/common';
import {
  numberedCsv,
  numbersIn,
  oneTo,
  readOnce,
  startTrigger,
} from '../../../../../test/files/file-trigger';
import {
  LOOPBACK,
  runCli,
  type Sftp,
  startProxy,
  startSftp,
  tempFolder,
  waitFor,
} from '../../../../../test/support';

const OTHER_KEY = `SHA256:${'A'.repeat(43)}`;
let sftp: Sftp;
let folder: string;
let folders = 0;

beforeAll(async () => {
  sftp = await startSftp();
});
beforeEach(() => mkdirSync(join(sftp.root, (folder = `folder${++folders}`))));

const local = (name = '') => join(sftp.root, folder, name);

function configurations(changes = {}) {
  const { host, port, username, privateKey, hostKey } = sftp;
  return JSON.stringify({ server: { host, port, username, privateKey, hostKey, password: '', ...changes } });
}

const yamlFor = (...nodes: object[]) =>
  JSON.stringify({
    transformations: nodes.map((node: any) =>
      node.type.startsWith('Sftp') ? { serverConfiguration: 'server', ...node } : node,
    ),
  });
const runNodes = async (nodes: object[], input: object = {}, { server = {}, run = newRun() } = {}) =>
  JSON.parse(
    await runPipeline(yamlFor(...nodes), JSON.stringify(input), {
      configurations: configurations(server),
      run,
    }),
  );
const upload = (more = {}) => ({
  type: 'SftpUpload@1',
  remoteDirectory: folder,
  fileName: 'a.txt',
  path: '$.text',
  ...more,
});
const download = (more = {}) => ({ type: 'SftpDownload@1', remotePath: `${folder}/a.txt`, ...more });
const remove = (more = {}) => ({ type: 'SftpDelete@1', remotePath: `${folder}/a.txt`, ...more });
const list = (more = {}) => ({ type: 'SftpList@1', remoteDirectory: folder, ...more });
const fromSftp = (more = {}) => ({
  type: 'FromSftp@1',
  serverConfiguration: 'server',
  remoteDirectory: folder,
  ...more,
});

describe('FromSftp', () => {
  it('reads and archives, and takes a late file with an old date and a second upload', async () => {
    const setup = { configurations: configurations({ directory: folder }), state: {} };
    const options = fromSftp({ remoteDirectory: 'replaced', afterReading: 'Archive' });
    writeFileSync(local('a.csv'), 'n;v\n1;0,5');
    expect((await readOnce(options, setup)).records).toEqual([{ n: '1', v: '0.5' }]);
    writeFileSync(local('a.csv'), 'n\n2');
    utimesSync(local('a.csv'), 1000, 1000);
    expect((await readOnce(options, setup)).records).toEqual([{ n: '2' }]);
    expect([readdirSync(local()), readdirSync(local('archive'))]).toEqual([
      ['archive'],
      ['a.2.csv', 'a.csv'],
    ]);
  });

  it('remembers what it has read', async () => {
    const setup = { configurations: configurations(), state: {} };
    writeFileSync(local('a.csv'), 'n\n1');
    expect((await readOnce(fromSftp({ settleSeconds: 0.2 }), setup)).records).toHaveLength(1);
    expect((await readOnce(fromSftp(), setup)).records).toHaveLength(0);
  });

  it('goes on in mid-file after a lost connection, with no row missing or doubled', async () => {
    writeFileSync(local('a.csv'), numberedCsv(100_000));
    const onBatch = (_: unknown, number: number) => (number === 2 || number === 50) && sftp.proxy.cut();
    const { records } = await readOnce(fromSftp({ afterReading: 'Delete' }), {
      configurations: configurations(),
      onBatch,
    });
    expect(numbersIn(records).join()).toBe(oneTo(100_000).join());
    expect(readdirSync(local())).toEqual([]);
  });

  it('starts before its server, and outlasts one that falls silent', async () => {
    await sftp.proxy.close();
    const trigger = await startTrigger(fromSftp(), {
      configurations: configurations({ timeoutSeconds: 1.5 }),
    });
    await waitFor(() => trigger.node.outage?.includes('ECONNREFUSED'));
    await sftp.proxy.open();
    await waitFor(() => !trigger.node.outage);
    sftp.proxy.freeze();
    await waitFor(() => trigger.node.outage?.includes('no answer within 1.5 s'));
    writeFileSync(local('a.csv'), 'n\n1');
    sftp.proxy.thaw();
    await waitFor(() => trigger.records.length === 1);
    await trigger.close();
  });

  it('stops without waiting for a silent server, and hangs up', async () => {
    const silent = createServer().listen(0, LOOPBACK);
    await once(silent, 'listening');
    const connection = once(silent, 'connection');
    const { port } = silent.address() as AddressInfo;
    const trigger = await startTrigger(fromSftp(), {
      configurations: configurations({ port, timeoutSeconds: 3600 }),
    });
    const [socket] = await connection;
    socket.on('error', () => {}).resume();
    await trigger.close();
    await waitFor(() => socket.destroyed);
    silent.close();
  });

  it('runs in the built program, which reads each file once', async () => {
    writeFileSync(local('a.csv'), 'n;v\n1;0,5');
    const definition = {
      triggers: [fromSftp({ settleSeconds: 0.2 })],
      transformations: [{ type: 'ToFile@1', file: 'out.jsonl' }],
    };
    const dataflow = {
      tenantId: 'test',
      rtId: '67e132d6477e78e980bbb700',
      name: 'Readings',
      configurations: JSON.parse(configurations()),
      pipelines: [{ name: 'Ingest', rtId: '67e132d6477e78e980bbb711', definition }],
    };
    const home = tempFolder({ 'dataflow.yaml': JSON.stringify(dataflow) });
    const args = ['run', '--once', join(home, 'dataflow.yaml'), '--state-dir', join(home, 'state')];
    expect([await runCli(args), await runCli(args)]).toMatchObject([{ code: 0 }, { code: 0 }]);
    expect(readFileSync(join(home, 'out.jsonl'), 'utf8')).toBe('{"n":"1","v":"0.5"}\n');
  });

  it('ends --once on a wrong host key', async () => {
    await expect(
      readOnce(fromSftp(), { configurations: configurations({ hostKey: OTHER_KEY }) }),
    ).rejects.toThrow('not the configured one');
  });
});

describe('the login', () => {
  it.each([
    [
      'a fingerprint',
      () => ({ hostKey: '', HostKeyFingerprint: sftp.hostKeyFingerprint.slice('SHA256:'.length) }),
    ],
    [
      'known_hosts lines',
      () => ({ hostKey: `# comment\n${OTHER_KEY}\nother,[127.0.0.?]:${sftp.port} ${sftp.hostKey} root\n` }),
    ],
    [
      'a hashed host name',
      () => {
        const hash = createHmac('sha1', 'salt').update(`[${sftp.host}]:${sftp.port}`).digest('base64');
        return { hostKey: `|1|${btoa('salt')}|${hash} ${sftp.hostKey}` };
      },
    ],
    ['a key file', () => ({ privateKey: '', privateKeyFile: sftp.privateKeyFile })],
  ])('works with %s', async (_, server) => {
    expect(await runNodes([list()], {}, { server: server() })).toEqual([]);
  });

  it.each([[OTHER_KEY], ['']])("is refused with the host key '%s', naming the server's", async (hostKey) => {
    await expect(runNodes([list()], {}, { server: { hostKey } })).rejects.toMatchObject({
      code: 'SFTP_HOST_KEY',
      message: expect.stringContaining(sftp.hostKeyFingerprint),
    });
  });

  it.each(['unrelated.example', '*,!*127.0.0.1*'])('trusts no key that is listed for %s', async (hosts) => {
    await expect(runNodes([list()], {}, { server: { hostKey: `${hosts} ${sftp.hostKey}` } })).rejects.toThrow(
      'name other hosts',
    );
  });

  const loginTo = ({ port, privateKey, hostKey }: Sftp, more = {}) => ({
    server: { port, privateKey, hostKey, ...more },
  });
  const listRoot = [list({ remoteDirectory: '.' })];

  it('agrees on a key in a group of 8192 bits', async () => {
    const server = await startSftp({
      settings: [
        'KexAlgorithms diffie-hellman-group-exchange-sha256',
        'Ciphers aes256-ctr',
        'RekeyLimit 64K',
      ],
    });
    const text = 'x'.repeat(200_000);
    const nodes = [upload({ remoteDirectory: '.' }), download({ remotePath: 'a.txt' })];
    expect((await runNodes(nodes, { text }, loginTo(server))) === text).toBe(true);
  });

  it('needs legacyAlgorithms for an old server', async () => {
    const server = await startSftp({
      settings: ['KexAlgorithms diffie-hellman-group14-sha1', 'Ciphers aes128-cbc'],
    });
    await expect(runNodes(listRoot, {}, loginTo(server))).rejects.toThrow("set 'legacyAlgorithms: true'");
    expect(await runNodes(listRoot, {}, loginTo(server, { legacyAlgorithms: true }))).toEqual([]);
  });

  it('leaves the old file to a server that allows no renaming', async () => {
    const server = await startSftp({ denied: 'posix-rename,rename' });
    writeFileSync(join(server.root, 'a.txt'), 'yesterday');
    await expect(
      runNodes([upload({ remoteDirectory: '.' })], { text: 'today' }, loginTo(server)),
    ).rejects.toThrow('viaTemporaryFile');
    expect(readdirSync(server.root)).toEqual(['a.txt']);
    expect(readFileSync(join(server.root, 'a.txt'), 'utf8')).toBe('yesterday');
  });

  it.each([
    [{ privateKey: 'secret junk' }, 'Cannot parse privateKey'],
    [{ privateKey: '', privateKeyFile: 'none' }, "cannot read 'privateKeyFile'"],
    [{ privateKey: '' }, "neither 'password' nor 'privateKey'"],
  ])('fails with %j', async (server, message) => {
    const error = await runNodes([list()], {}, { server }).catch((error) => error);
    expect(error).toMatchObject({ code: 'SFTP_LOGIN_FAILED', message: expect.stringContaining(message) });
    expect(error.message).not.toContain('secret');
  });
});

describe('the nodes', () => {
  it('upload into new directories, replace, download and delete', async () => {
    const [text, remoteDirectory] = ['é😀\n'.repeat(200_000), `${folder}/.new/deep`];
    const remotePath = `${remoteDirectory}/b.txt`;
    const nodes = [upload({ remoteDirectory, fileNamePath: '$.name' }), download({ remotePath })];
    await runNodes(nodes, { text: 'old', name: 'b.txt' });
    expect((await runNodes(nodes, { text, name: '../..\\b.txt' })) === text).toBe(true);
    expect(readdirSync(local('.new/deep'))).toEqual(['b.txt']);
    expect(statSync(local('.new/deep/b.txt')).mode & 0o002).toBe(0);
    await runNodes(
      [remove({ remotePathPath: '$.path' }), remove({ remotePath, missingFileHandling: 'Ignore' })],
      { path: remotePath },
    );
    expect(readdirSync(local('.new/deep'))).toEqual([]);
  });

  it('list files by name, pattern and age', async () => {
    for (const name of ['b.csv', 'C.CSV', 'new.csv', 'x.txt']) writeFileSync(local(name), 'abc');
    for (const name of ['b.csv', 'C.CSV', 'x.txt']) utimesSync(local(name), 1e9, 1e9);
    mkdirSync(local('folder.csv'));
    symlinkSync('x.txt', local('link.csv'));
    symlinkSync('nowhere', local('broken.csv'));
    const files = await runNodes([list({ filePattern: '*.csv', minFileAgeSeconds: 3600 })]);
    expect(files.map(({ name }: any) => name)).toEqual(['C.CSV', 'b.csv', 'link.csv']);
    expect(files[1]).toEqual({
      name: 'b.csv',
      fullPath: `${folder}/b.csv`,
      length: 3,
      lastWriteTimeUtc: '2001-09-09T01:46:40.0000000Z',
      source: { serverConfiguration: 'server', remoteDirectory: folder, filePattern: '*.csv' },
    });
  });

  it('lose no character unless asked to', async () => {
    const encoding = 'windows-1252';
    await expect(runNodes([upload({ encoding })], { text: '€Ж' })).rejects.toThrow("windows-1252 has no 'Ж'");
    await runNodes([upload({ encoding, onEncodingError: 'Replace', viaTemporaryFile: false })], {
      text: '€Ж',
    });
    expect([...readFileSync(local('a.txt'))]).toEqual([0x80, 0x3f]);
    await expect(runNodes([download()])).rejects.toThrow("Set 'encoding'");
    expect(await runNodes([download({ encoding })])).toBe('€?');
  });

  it.each([
    ['SFTP_NOT_FOUND', () => download({ remotePath: 'none' })],
    ['SFTP_NOT_FOUND', () => remove({ remotePath: 'none' })],
    ['SFTP_NOT_FOUND', () => list({ remoteDirectory: 'none' })],
    ['FILE_TOO_LARGE', () => download({ maxFileSizeBytes: 2 })],
    ['INVALID_FILE_NAME', () => upload({ fileNamePath: '$.text' })],
    ['SFTP_FAILED', () => upload({ fileName: 'taken' })],
  ])('fail with %s and leave nothing behind', async (code, node) => {
    writeFileSync(local('a.txt'), 'abc');
    mkdirSync(local('taken'));
    await expect(runNodes([node()], { text: '..' })).rejects.toMatchObject({ code });
    expect(readdirSync(local())).toEqual(['a.txt', 'taken']);
  });

  it('change nothing in a dry run', async () => {
    writeFileSync(local('a.txt'), 'abc');
    const nodes = [upload({ remoteDirectory: `${folder}/new` }), remove(), download()];
    expect(await runNodes(nodes, { text: 'x' }, { run: newRun({ isDryRun: true }) })).toBe('abc');
    expect(readdirSync(local())).toEqual(['a.txt']);
  });

  it('delete nothing whose send has failed', async () => {
    writeFileSync(local('a.txt'), 'abc');
    const run = newRun({ outside: { sendEvent: () => Promise.reject(new Error('too large')) } });
    await expect(
      runNodes([download(), { type: 'ToPipelineDataEvent@1' }, remove()], {}, { run }),
    ).rejects.toThrow('too large');
    expect(existsSync(local('a.txt'))).toBe(true);
  });

  it('wait out an outage, unless connectRetry limits it or the run is stopped', async () => {
    await sftp.proxy.close();
    const limited = runNodes([list({ connectRetry: { maxAttempts: 2, backoffBaseSeconds: 0 } })]);
    await expect(limited).rejects.toMatchObject({ code: 'SFTP_UNAVAILABLE' });

    const pipeline = await loadPipeline(yamlFor(upload({ path: '$' })), { configurations: configurations() });
    const stopped = newRun();
    const [interrupted, waiting] = [pipeline.execute('lost', stopped), pipeline.execute('kept', newRun())];
    await waitFor(() => pipeline.nodes[0]!.outage);
    stopped.interrupt('shutdown');
    await expect(interrupted).rejects.toBeInstanceOf(HandBackError);
    await sftp.proxy.open();
    await waiting;
    expect([readFileSync(local('a.txt'), 'utf8'), pipeline.nodes[0]!.outage]).toEqual(['kept', undefined]);
    await pipeline.close();
  });

  it('share one connection among many runs', async () => {
    const proxy = await startProxy(sftp.port);
    const yaml = yamlFor(upload({ remoteDirectory: `${folder}/new`, path: '$', fileNamePath: '$' }), list());
    const pipeline = await loadPipeline(yaml, { configurations: configurations({ port: proxy.port }) });
    await Promise.all(oneTo(40).map((number) => pipeline.execute(`${number}`, newRun())));
    expect([readdirSync(local('new')).length, proxy.connections]).toEqual([40, 1]);
    await pipeline.close();
  });
});
