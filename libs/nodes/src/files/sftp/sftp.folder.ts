import { posix } from 'node:path';
import { AccessDeniedError, archiveNames, type FileEntry, type Folder } from '../reading/folder';
import type { RemoteFiles } from './remote-files';
import { isSftpError } from './sftp.error';

export class SftpFolder implements Folder {
  constructor(
    private readonly files: RemoteFiles,
    private readonly directory: string,
    private readonly archiveDirectory: string,
  ) {}

  list(isWanted: (name: string) => boolean): Promise<FileEntry[]> {
    return this.files.list(this.directory, isWanted);
  }

  stat(name: string): Promise<FileEntry | undefined> {
    return this.files.stat(posix.join(this.directory, name));
  }

  async *read(name: string): AsyncGenerator<Buffer> {
    try {
      yield* this.files.read(posix.join(this.directory, name));
    } catch (error) {
      throw isSftpError(error, 'SFTP_DENIED') ? new AccessDeniedError() : error;
    }
  }

  remove(name: string): Promise<void> {
    return this.files.remove(posix.join(this.directory, name));
  }

  async archive(name: string): Promise<void> {
    await this.files.ensureDirectory(this.archiveDirectory);
    for (const archiveName of archiveNames(name)) {
      const target = posix.join(this.archiveDirectory, archiveName);
      if (!(await this.files.exists(target)))
        return this.files.rename(posix.join(this.directory, name), target);
    }
  }

  /** Servers lock out a client that fails to log in every few seconds. */
  needsAttention(error: unknown): boolean {
    return isSftpError(error, 'SFTP_LOGIN_FAILED', 'SFTP_HOST_KEY');
  }
}
