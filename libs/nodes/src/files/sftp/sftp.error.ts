/**
 * `SFTP_UNAVAILABLE` passes by itself. `SFTP_LOGIN_FAILED` and `SFTP_HOST_KEY` need a change of
 * configuration. The others are the server's answer about one path.
 */
export type SftpErrorCode =
  | 'SFTP_UNAVAILABLE'
  | 'SFTP_LOGIN_FAILED'
  | 'SFTP_HOST_KEY'
  | 'SFTP_NOT_FOUND'
  | 'SFTP_DENIED'
  | 'SFTP_UNSUPPORTED'
  | 'SFTP_FAILED';

export class SftpError extends Error {
  override readonly name = 'SftpError';

  constructor(
    readonly code: SftpErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export function isSftpError(error: unknown, ...codes: SftpErrorCode[]): error is SftpError {
  return error instanceof SftpError && codes.includes(error.code);
}

/** For `catch`: gives undefined for these codes, and throws any other error on. */
export function ignoring(...codes: SftpErrorCode[]): (error: unknown) => undefined {
  return (error) => {
    if (!isSftpError(error, ...codes)) throw error;
  };
}
