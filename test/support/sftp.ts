import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { Child, run } from './child';
import { tempFolder } from './folders';
import { freePort, LOOPBACK } from './ports';
import { isRoot, requireProgram } from './programs';
import { startProxy, type TcpProxy } from './proxy';

export interface Sftp {
  host: string;
  port: number;
  /** The user who runs the tests. */
  username: string;
  privateKey: string;
  privateKeyFile: string;
  /** The server's key as in known_hosts: `ssh-ed25519 AAAA...`. */
  hostKey: string;
  /** The server's key as `SHA256:...`. */
  hostKeyFingerprint: string;
  /** An empty folder where sessions begin. It has the same path on the server as here. */
  root: string;
  /** All connections pass through it. For an outage, `close` and then `open` it. */
  proxy: TcpProxy;
}

interface SftpSettings {
  /** Lines of sshd_config. */
  settings?: string[];
  /** Requests that the server refuses, such as `rename,remove`. */
  denied?: string;
}

/** Starts OpenSSH with a new host key. It offers SFTP only, to one new client key. */
export async function startSftp({ settings: more = [], denied }: SftpSettings = {}): Promise<Sftp> {
  const sshd = await requireProgram('sshd');
  const sibling = join(dirname(sshd), 'ssh-keygen');
  const keygen = existsSync(sibling) ? sibling : 'ssh-keygen';
  const [keys, root, port] = [tempFolder(), tempFolder(), await freePort()];
  const [hostKeyFile, privateKeyFile] = [join(keys, 'host'), join(keys, 'client')];
  for (const file of [hostKeyFile, privateKeyFile]) {
    await run(keygen, ['-q', '-t', 'ed25519', '-N', '', '-C', '', '-f', file]);
  }
  // Root's sshd needs this folder, which the system's service would otherwise create.
  if (isRoot) mkdirSync('/run/sshd', { recursive: true });
  const settings = [
    `ListenAddress ${LOOPBACK}:${port}`,
    `HostKey ${hostKeyFile}`,
    `AuthorizedKeysFile ${privateKeyFile}.pub`,
    'AuthenticationMethods publickey',
    'Subsystem sftp internal-sftp',
    `ForceCommand internal-sftp -d ${root}${denied ? ` -P ${denied}` : ''}`,
    'DisableForwarding yes',
    'StrictModes no',
    'PidFile none',
    ...more,
  ];
  const config = join(tempFolder({ config: settings.join('\n') }), 'config');
  const server = new Child(sshd, ['-D', '-e', '-f', config]);
  await server.waitFor(() => server.stderr.includes('Server listening'));
  const proxy = await startProxy(port);
  return {
    host: LOOPBACK,
    port: proxy.port,
    username: userInfo().username,
    privateKey: readFileSync(privateKeyFile, 'utf8'),
    privateKeyFile,
    hostKey: readFileSync(`${hostKeyFile}.pub`, 'utf8').trim(),
    hostKeyFingerprint: (await run(keygen, ['-l', '-f', `${hostKeyFile}.pub`])).split(' ')[1]!,
    root,
    proxy,
  };
}
