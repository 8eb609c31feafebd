import { posix } from 'node:path';
import {
  AccessDeniedError,
  archiveNames,
  type FileEntry,
  type Folder,
  type Listing,
} from '../reading/folder';
import type { RemoteFiles } from './remote-files';
import { isSftpError } from './sftp.error';

export class SftpFolder implements Folder {
  /** A server may even keep local time. */
  readonly clockToleranceMs = 26 * 3_600_000;

  constructor(
    readonly key: string,
    private readonly files: RemoteFiles,
    private readonly directory: string,
    private readonly archiveDirectory: string,
  ) {}

  /** A listing brings the attributes of all files anyway. */
  async list(): Promise<Listing> {
    const files = await this.files.list(this.directory, () => true);
    return { names: files.map(({ name }) => name), files };
  }

  modifiedAt(): Promise<number | undefined> {
    return this.files.modifiedAt(this.directory);
  }

  stat(name: string): Promise<FileEntry | undefined> {
    return this.files.stat(posix.join(this.directory, name));
  }

  async *read(name: string, start: number, end: number): AsyncGenerator<Buffer> {
    try {
      let left = end - start;
      for await (const chunk of this.files.read(posix.join(this.directory, name), start)) {
        yield chunk.subarray(0, left);
        if ((left -= chunk.length) <= 0) return;
      }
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
