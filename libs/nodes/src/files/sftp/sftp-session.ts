import type { SFTPWrapper } from 'ssh2';
import type { ClientLife } from '../../connector';
import { addressOf, logIn, unavailable } from './log-in';
import type { SftpConfiguration } from './sftp.configuration';
import { SftpError, type SftpErrorCode } from './sftp.error';

const IDLE_MS = 60_000;
/** The SFTP status for what the library throws at once: a request for an extension that the server lacks. */
const UNSUPPORTED = 8;
/** By SFTP status. */
const CODES: Record<number, SftpErrorCode> = {
  2: 'SFTP_NOT_FOUND',
  3: 'SFTP_DENIED',
  6: 'SFTP_UNAVAILABLE',
  7: 'SFTP_UNAVAILABLE',
  [UNSUPPORTED]: 'SFTP_UNSUPPORTED',
};

export type Request<T> = (sftp: SFTPWrapper, done: (error?: Error | null, result?: T) => void) => void;

/**
 * One connection, which carries any number of requests at once. It ends for good when it is lost, when the
 * server is silent for too long, or when nobody uses it.
 */
export class SftpSession {
  /** Why the session is over. */
  ended?: SftpError;
  private readonly waiting = new Set<(error: Error) => void>();
  private readonly channel: Promise<SFTPWrapper>;
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly server: SftpConfiguration,
    private readonly life: ClientLife,
  ) {
    this.channel = logIn(server, life.signal);
    this.channel.then(
      (sftp) =>
        sftp
          .on('close', () => this.lose('it closed the connection'))
          .on('error', (error: Error) => this.lose(error.message)),
      (error: SftpError) => this.end(error),
    );
  }

  /** @param action Completes "Cannot …". */
  request<T = void>(action: string, send: Request<T>, signal?: AbortSignal): Promise<T> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      if (this.ended) throw this.ended;
      const settle = (error?: Error | null, result?: T): void => {
        if (!this.waiting.delete(settle)) return;
        signal?.removeEventListener('abort', onAbort);
        this.restartTimer();
        if (error) reject(error === this.ended || signal?.aborted ? error : this.refusal(action, error));
        else resolve(result as T);
      };
      const onAbort = (): void => settle(signal!.reason as Error);
      signal?.addEventListener('abort', onAbort);
      this.waiting.add(settle);
      if (this.waiting.size === 1) this.restartTimer();
      this.channel
        .then(
          (sftp) => this.waiting.has(settle) && send(sftp, settle),
          () => {},
        )
        .catch((error: Error) => settle(Object.assign(error, { code: UNSUPPORTED })));
    });
  }

  close(): void {
    this.lose('the connection was closed');
  }

  private refusal(action: string, error: Error & { code?: unknown }): SftpError {
    // Without a status, the answer never came.
    if (typeof error.code !== 'number') return unavailable(this.server, error.message);
    return new SftpError(
      CODES[error.code] ?? 'SFTP_FAILED',
      `Cannot ${action} on ${addressOf(this.server)}: ${error.message}`,
    );
  }

  /** Any answer counts as a sign of life, so a busy connection does not time out. */
  private restartTimer(): void {
    clearTimeout(this.timer);
    if (this.ended) return;
    const { timeoutSeconds } = this.server;
    this.timer =
      this.waiting.size > 0
        ? setTimeout(() => this.lose(`no answer within ${timeoutSeconds} s`), timeoutSeconds * 1000)
        : setTimeout(() => this.close(), IDLE_MS);
  }

  private lose(reason: string): void {
    this.end(unavailable(this.server, reason));
  }

  private end(error: SftpError): void {
    if (this.ended) return;
    this.ended = error;
    clearTimeout(this.timer);
    this.life.lost(error);
    for (const settle of this.waiting) settle(error);
  }
}
