import { readFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { promisify } from 'node:util';
import { messageOf } from '@dataflow-host/common';
import type { Algorithms, Client, ConnectConfig, SFTPWrapper } from 'ssh2';
import { speedUpGroupExchange } from './group-exchange';
import { algorithmsOf, describeKey, familiesOf, type HostKey, keysFor } from './host-keys';
import type { SftpConfiguration } from './sftp.configuration';
import { SftpError } from './sftp.error';

/** Offered after the sound ones. ssh2 adds those that match, of all that it knows. */
const LEGACY_ALGORITHMS = {
  kex: { append: [/-sha1$/] },
  cipher: { append: [/^(?:aes\d+|3des)-cbc$/] },
  hmac: { append: [/^hmac-(?:md5|sha\S+-96)$/] },
} as unknown as Algorithms;

export const addressOf = ({ host, port }: SftpConfiguration): string => `${host}:${port}`;

export function unavailable(server: SftpConfiguration, reason: string): SftpError {
  return new SftpError('SFTP_UNAVAILABLE', `The SFTP server ${addressOf(server)} is unavailable: ${reason}`);
}

/** Connects, checks the host key, logs in, and gives the SFTP channel. `signal` hangs up, also later on. */
export async function logIn(server: SftpConfiguration, signal: AbortSignal): Promise<SFTPWrapper> {
  const credentials = await credentialsOf(server);
  const listed = [...(server.hostKey ?? []), ...(server.hostKeyFingerprint ?? [])];
  const known = keysFor(listed, server.host, server.port);
  const refused: HostKey[] = [];
  const hostVerifier = (key: Buffer): boolean => {
    const offered = describeKey(key);
    const isKnown = known.some(({ fingerprint }) => fingerprint === offered.fingerprint);
    if (!isKnown) refused.push(offered);
    return isKnown;
  };

  // A server shows one of its keys for each connection, and a bare fingerprint does not say which to ask for.
  let families = familiesOf(known).filter((family) => family !== 'DSA' || server.legacyAlgorithms);
  while (families.length > 0) {
    const algorithms = {
      ...(server.legacyAlgorithms && LEGACY_ALGORITHMS),
      serverHostKey: algorithmsOf(families),
    };
    const refusedBefore = refused.length;
    try {
      return await openChannel(server, { ...credentials, algorithms, hostVerifier }, signal);
    } catch (error) {
      const reason = messageOf(error);
      if (reason.includes('no matching host key')) break;
      const offered = refused[refusedBefore];
      if (!offered) throw failure(server, reason, credentials);
      families =
        known.length > 0 && offered.family ? families.filter((family) => family !== offered.family) : [];
    }
  }
  throw wrongHostKey(server, refused, objectionTo(known, listed));
}

async function credentialsOf(server: SftpConfiguration): Promise<ConnectConfig> {
  const { username, privateKeyFile, privateKeyPassphrase: passphrase } = server;
  const privateKey =
    server.privateKey ??
    (privateKeyFile &&
      (await readFile(privateKeyFile, 'utf8').catch((error: unknown) => {
        throw loginFailed(server, `cannot read 'privateKeyFile': ${messageOf(error)}`);
      })));
  const password = privateKey ? undefined : server.password;
  return { username, privateKey, passphrase, password, tryKeyboard: password !== undefined };
}

async function openChannel(
  { host, port }: SftpConfiguration,
  settings: ConnectConfig,
  signal: AbortSignal,
): Promise<SFTPWrapper> {
  const { default: ssh2 } = await import('ssh2');
  signal.throwIfAborted();
  // Our own, so that it can be destroyed whatever state the protocol is in.
  const socket = connect({ host, port, noDelay: true, signal });
  const client: Client = new ssh2.Client();
  try {
    return await new Promise((resolve, reject) => {
      socket.on('error', reject);
      client
        .on('error', reject)
        .on('close', () => reject(new Error('it closed the connection')))
        .on('keyboard-interactive', (_name, _instructions, _language, prompts, answer) =>
          answer(prompts.map(() => settings.password!)),
        )
        .on('ready', () => void promisify(client.sftp.bind(client))().then(resolve, reject))
        // The session has its own timer.
        .connect({ ...settings, sock: socket, readyTimeout: 0 });
      speedUpGroupExchange(client);
    });
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

function failure(
  server: SftpConfiguration,
  reason: string,
  { password, privateKey }: ConnectConfig,
): SftpError {
  if (reason.includes('no matching')) {
    const remedy = server.legacyAlgorithms ? '' : ". For an old server, set 'legacyAlgorithms: true'";
    return loginFailed(server, reason + remedy);
  }
  if (!/authentication methods failed|privateKey/.test(reason)) return unavailable(server, reason);
  const hasCredentials = password || privateKey;
  return loginFailed(
    server,
    hasCredentials ? reason : "the configuration has neither 'password' nor 'privateKey'",
  );
}

function objectionTo(known: readonly HostKey[], listed: readonly HostKey[]): string {
  if (known.length > 0) return 'which is not the configured one';
  return listed.length > 0 ? "and the lines of 'hostKey' name other hosts" : 'and none is configured';
}

function wrongHostKey(
  server: SftpConfiguration,
  [offered]: readonly HostKey[],
  objection: string,
): SftpError {
  const what = offered
    ? `the host key ${offered.fingerprint}, ${objection}. If its operator confirms that key, set it as 'hostKey'`
    : "no host key of the type in 'hostKey'. A DSA key needs 'legacyAlgorithms: true'";
  return new SftpError('SFTP_HOST_KEY', `The SFTP server ${addressOf(server)} has ${what}`);
}

function loginFailed(server: SftpConfiguration, reason: string): SftpError {
  return new SftpError(
    'SFTP_LOGIN_FAILED',
    `Cannot log in to the SFTP server ${addressOf(server)} as ${server.username}: ${reason}`,
  );
}
