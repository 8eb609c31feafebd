import { createHash, generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { type Attributes, type AuthContext, type ParsedKey, Server, type SFTPWrapper, utils } from 'ssh2';
import { runPipeline } from '../../../../../test/engine/run-pipeline';
import { LOOPBACK, onCleanUp } from '../../../../../test/support';

const { OK, EOF, NO_SUCH_FILE, FAILURE } = utils.sftp.STATUS_CODE;
const PASSWORD = 'open sesame';
const rsaKey = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
  type: 'pkcs1',
  format: 'pem',
});
const ecdsaKey = generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({
  type: 'sec1',
  format: 'pem',
});
const hostKey = `ssh-rsa ${(utils.parseKey(rsaKey) as ParsedKey).getPublicSSH().toString('base64')}`;

/** Files in memory, as a server without OpenSSH's extensions has them, and with short reads. */
function serveFiles(sftp: SFTPWrapper, files: Map<string, Buffer>) {
  sftp.on('STAT', (id, path) =>
    files.has(path)
      ? sftp.attrs(id, { mode: 0o100644, size: files.get(path)!.length } as Attributes)
      : sftp.status(id, NO_SUCH_FILE),
  );
  sftp.on('OPEN', (id, path) => sftp.handle(id, Buffer.from(path)));
  sftp.on('CLOSE', (id) => sftp.status(id, OK));
  sftp.on('REMOVE', (id, path) => sftp.status(id, files.delete(path) ? OK : NO_SUCH_FILE));
  sftp.on('WRITE', (id, handle, _, data) => {
    files.set(`${handle}`, Buffer.from(data));
    sftp.status(id, OK);
  });
  sftp.on('READ', (id, handle, offset) => {
    const data = files.get(`${handle}`)!.subarray(offset, offset + 4);
    return data.length > 0 ? sftp.data(id, data) : sftp.status(id, EOF);
  });
  sftp.on('RENAME', (id, from, to) => {
    if (files.has(to) || !files.has(from)) return sftp.status(id, FAILURE);
    files.set(to, files.get(from)!).delete(from);
    sftp.status(id, OK);
  });
}

/** Uploads over an old file and downloads again. The server prefers a host key that the client does not know. */
async function roundTrip(authenticate: (context: AuthContext) => void, login: object) {
  const files = new Map([['a.txt', Buffer.from('old')]]);
  const server = new Server({ hostKeys: [ecdsaKey, rsaKey] }, (client) => {
    client.on('error', () => {}).on('authentication', authenticate);
    client.on('session', (accept) => accept().on('sftp', (accept) => serveFiles(accept(), files)));
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  onCleanUp(async () => void server.close());
  const { port } = server.address() as AddressInfo;
  const yaml = `
    transformations:
      - { type: SftpUpload@1, serverConfiguration: server, fileName: a.txt }
      - { type: SftpDownload@1, serverConfiguration: server, remotePath: a.txt }`;
  const configurations = JSON.stringify({
    server: { Host: LOOPBACK, Port: port, Username: 'scada', hostKey, ...login },
  });
  const text = await runPipeline(yaml, '"some new text"', { configurations });
  expect([...files.keys()]).toEqual(['a.txt']);
  return text;
}

const byPassword = (context: AuthContext) =>
  context.method === 'password' && context.password === PASSWORD
    ? context.accept()
    : context.reject(['password']);

it('logs in with a password', async () => {
  expect(await roundTrip(byPassword, { Password: PASSWORD })).toBe('"some new text"');
});

it.each(['SHA256:#', '2048 SHA256:# root@server (RSA)'])(
  'finds the key of the fingerprint %s',
  async (line) => {
    const digest = createHash('sha256').update(hostKey.split(' ')[1], 'base64').digest('base64');
    const login = { password: PASSWORD, hostKey: line.replace('#', digest.replace('=', '')) };
    expect(await roundTrip(byPassword, login)).toBe('"some new text"');
  },
);

it('answers a server that prompts for the password', async () => {
  const byPrompt = (context: AuthContext) => {
    if (context.method !== 'keyboard-interactive') return context.reject(['keyboard-interactive']);
    context.prompt('Password:', ([answer]) => (answer === PASSWORD ? context.accept() : context.reject()));
  };
  expect(await roundTrip(byPrompt, { password: PASSWORD })).toBe('"some new text"');
});

it('fails on a wrong password without showing it', async () => {
  const error = await roundTrip(byPassword, { password: 'guess' }).catch((error) => error);
  expect(error).toMatchObject({ code: 'SFTP_LOGIN_FAILED', message: expect.not.stringContaining('guess') });
});

it('tells a server with an unknown key nothing', async () => {
  const authenticate = jest.fn(byPassword);
  await expect(roundTrip(authenticate, { password: PASSWORD, hostKey: '' })).rejects.toMatchObject({
    code: 'SFTP_HOST_KEY',
  });
  expect(authenticate).not.toHaveBeenCalled();
});
