import { readFile } from 'node:fs/promises';
import type { Socket } from 'node:net';
import { messageOf } from '@dataflow-host/common';
import type { KeyboardInteractiveCallback, Prompt, SFTPWrapper } from 'ssh2';
import { algorithmsFor, fingerprintOf } from './host-keys';
import type { SftpConfiguration } from './sftp.configuration';
import { SftpError } from './sftp.error';

export const addressOf = ({ host, port }: SftpConfiguration): string => `${host}:${port}`;

export function unavailable(server: SftpConfiguration, reason: string): SftpError {
  return new SftpError('SFTP_UNAVAILABLE', `The SFTP server ${addressOf(server)} is unavailable: ${reason}`);
}

/**
 * Connects `socket`, checks the host key, logs in, and gives the SFTP channel. Requests go to the channel
 * itself, since the client's own methods take file types from a listing's text and drop the status codes.
 */
export async function logIn(server: SftpConfiguration, socket: Socket): Promise<SFTPWrapper> {
  const { host, port, username, privateKeyFile } = server;
  const { default: Client } = await import('ssh2-sftp-client');
  const privateKey =
    server.privateKey ??
    (privateKeyFile &&
      (await readFile(privateKeyFile, 'utf8').catch((error: unknown) => {
        throw loginFailed(server, `cannot read 'privateKeyFile': ${messageOf(error)}`);
      })));
  const password = privateKey ? undefined : server.password;
  if (socket.destroyed) throw unavailable(server, 'the connection was closed');

  // Without callbacks of ours, the client prints to the console.
  const client = new Client('sftp', {});
  client.on('keyboard-interactive', (...event: unknown[]) => {
    const [prompts, answer] = event.slice(3) as [Prompt[], KeyboardInteractiveCallback];
    answer(prompts.map(() => password!));
  });
  const known = [...(server.hostKey ?? []), ...(server.hostKeyFingerprint ?? [])];
  let unknownKey: string | undefined;
  try {
    return await client.connect({
      sock: socket.connect({ host, port, noDelay: true }),
      username,
      password,
      privateKey,
      passphrase: server.privateKeyPassphrase,
      tryKeyboard: password !== undefined,
      // The session has its own timer.
      readyTimeout: 0,
      algorithms: { serverHostKey: algorithmsFor(known) },
      hostVerifier: (offered: Buffer) => {
        const fingerprint = fingerprintOf(offered);
        unknownKey = known.some((key) => key.fingerprint === fingerprint) ? undefined : fingerprint;
        return !unknownKey;
      },
    });
  } catch (error) {
    const reason = messageOf(error).replace(/^getConnection: /, '');
    if (unknownKey) {
      const objection = known.length > 0 ? 'which is not the configured one' : 'and none is configured';
      throw wrongHostKey(
        server,
        `the host key ${unknownKey}, ${objection}. If its operator confirms that key, set it as 'hostKey'`,
      );
    }
    if (reason.includes('no matching host key'))
      throw wrongHostKey(server, "no host key of the type in 'hostKey'");
    if (!/authentication methods failed|privateKey/.test(reason)) throw unavailable(server, reason);
    throw loginFailed(
      server,
      password || privateKey ? reason : "the configuration has neither 'password' nor 'privateKey'",
    );
  }
}

function wrongHostKey(server: SftpConfiguration, what: string): SftpError {
  return new SftpError('SFTP_HOST_KEY', `The SFTP server ${addressOf(server)} has ${what}`);
}

function loginFailed(server: SftpConfiguration, reason: string): SftpError {
  return new SftpError(
    'SFTP_LOGIN_FAILED',
    `Cannot log in to the SFTP server ${addressOf(server)} as ${server.username}: ${reason}`,
  );
}
