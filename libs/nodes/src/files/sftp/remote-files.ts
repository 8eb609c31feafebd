import { setMaxListeners } from 'node:events';
import { posix } from 'node:path';
import { ignore } from '@dataflow-host/common';
import type { FileEntryWithStats, Stats } from 'ssh2';
import type { Connection } from '../../connector';
import type { FileEntry } from '../reading/folder';
import type { Request, SftpSession } from './sftp-session';
import { ignoring, isSftpError, SftpError } from './sftp.error';

/** What every server takes in one packet. */
const PACKET_BYTES = 32_000;
/** Requests under way at once, so that a distant server costs one round trip for many. */
const WINDOW_BYTES = 16 * PACKET_BYTES;

/** The files of a server, for one run or one trigger: `signal` ends whatever is under way. */
export class RemoteFiles {
  constructor(
    private readonly connection: Connection<unknown, SftpSession>,
    private readonly signal: AbortSignal,
  ) {
    // Each request of a window listens to it.
    setMaxListeners(0, signal);
  }

  /** Regular files, also behind links. A name with a slash could lead out of the directory and is left out. */
  async list(directory: string, isWanted: (name: string) => boolean): Promise<FileEntry[]> {
    const entries = await this.request<FileEntryWithStats[]>(`list '${directory}'`, (sftp, done) =>
      sftp.readdir(directory, done),
    );
    const files: FileEntry[] = [];
    for (const { filename, attrs } of entries) {
      if (/[/\\]/.test(filename) || !isWanted(filename)) continue;
      const file = attrs.isSymbolicLink()
        ? await this.stat(posix.join(directory, filename)).catch(ignoring('SFTP_DENIED', 'SFTP_FAILED'))
        : fileEntry(filename, attrs);
      if (file) files.push(file);
    }
    return files;
  }

  /** Undefined unless it is a regular file. */
  async stat(path: string): Promise<FileEntry | undefined> {
    const stats = await this.attributes(path);
    return stats && fileEntry(posix.basename(path), stats);
  }

  /** Of a file or directory, in milliseconds since 1970. */
  async modifiedAt(path: string): Promise<number | undefined> {
    const stats = await this.attributes(path);
    return stats && stats.mtime * 1000;
  }

  async exists(path: string): Promise<boolean> {
    return (await this.attributes(path)) !== undefined;
  }

  async *read(path: string, start = 0): AsyncGenerator<Buffer> {
    const action = `read '${path}'`;
    const open: Request<Buffer> = (sftp, done) => sftp.open(path, 'r', done);
    // A handle belongs to the connection that opened it.
    let session = await this.session();
    let handle = await session.request(action, open, this.signal);
    try {
      for (let position = start, size = PACKET_BYTES; ;) {
        // A slow reader can leave the connection idle for longer than either side keeps it.
        if (session.ended) handle = await (session = await this.session()).request(action, open, this.signal);
        const window = Buffer.allocUnsafe(size);
        const lengths = await this.inPackets<number>(
          session,
          action,
          size,
          (offset, length) => (sftp, done) =>
            sftp.read(handle, window, offset, length, position + offset, done),
        );
        // A server may give less than was asked for, and what follows that gap is read again.
        const short = lengths.findIndex((length) => length < PACKET_BYTES);
        const filled = short < 0 ? size : short * PACKET_BYTES + lengths[short]!;
        if (filled === 0) return;
        yield window.subarray(0, filled);
        position += filled;
        size = short < 0 ? WINDOW_BYTES : PACKET_BYTES;
      }
    } finally {
      session.request(action, (sftp, done) => sftp.close(handle, done)).catch(ignore);
    }
  }

  async write(path: string, content: Buffer): Promise<void> {
    const action = `write '${path}'`;
    const session = await this.session();
    const handle = await session.request<Buffer>(
      action,
      (sftp, done) => sftp.open(path, 'w', done),
      this.signal,
    );
    const close: Request<void> = (sftp, done) => sftp.close(handle, done);
    try {
      for (let position = 0; position < content.length; position += WINDOW_BYTES) {
        const size = Math.min(WINDOW_BYTES, content.length - position);
        await this.inPackets(
          session,
          action,
          size,
          (offset, length) => (sftp, done) =>
            sftp.write(handle, content, position + offset, length, position + offset, done),
        );
      }
    } catch (error) {
      session.request(action, close).catch(ignore);
      // The file could be opened, so the disk is full or failing, which is not the data's fault.
      throw isSftpError(error, 'SFTP_FAILED') ? new SftpError('SFTP_UNAVAILABLE', error.message) : error;
    }
    await session.request(action, close, this.signal);
  }

  remove(path: string): Promise<void> {
    return this.request(`delete '${path}'`, (sftp, done) => sftp.unlink(path, done));
  }

  rename(from: string, to: string): Promise<void> {
    return this.request(`move '${from}' to '${to}'`, (sftp, done) => sftp.rename(from, to, done));
  }

  /** Renames over an existing file, in one step where the server has OpenSSH's extension for it. */
  async replace(from: string, to: string): Promise<void> {
    try {
      await this.request(`write '${to}'`, (sftp, done) => sftp.ext_openssh_rename(from, to, done));
    } catch (error) {
      if (!isSftpError(error, 'SFTP_UNSUPPORTED')) throw error;
      await this.replaceInSteps(from, to);
    }
  }

  /** Creates the directory and any above it. */
  async ensureDirectory(path: string): Promise<void> {
    const parent = posix.dirname(path);
    if (parent === path || (await this.exists(path))) return;
    await this.ensureDirectory(parent);
    try {
      await this.request(`create '${path}'`, (sftp, done) => sftp.mkdir(path, done));
    } catch (error) {
      // Another run may have been quicker.
      if (!(await this.exists(path))) throw error;
    }
  }

  /** The old file is moved aside and deleted last, so a server that refuses a step still has it. */
  private async replaceInSteps(from: string, to: string): Promise<void> {
    const aside = `${from}.old`;
    const removeAside = (): Promise<void> =>
      this.remove(aside).catch(ignoring('SFTP_NOT_FOUND', 'SFTP_DENIED'));
    if (await this.stat(to)) {
      // An attempt that was cut short may have left one.
      await removeAside();
      await this.rename(to, aside);
    }
    try {
      await this.rename(from, to);
    } catch (error) {
      await this.rename(aside, to).catch(ignore);
      throw error;
    }
    await removeAside();
  }

  private attributes(path: string): Promise<Stats | undefined> {
    return this.request<Stats>(`look at '${path}'`, (sftp, done) => sftp.stat(path, done)).catch(
      ignoring('SFTP_NOT_FOUND'),
    );
  }

  private session(): Promise<SftpSession> {
    return this.connection.client(this.signal);
  }

  private async request<T = void>(action: string, send: Request<T>): Promise<T> {
    return (await this.session()).request(action, send, this.signal);
  }

  private inPackets<T = void>(
    session: SftpSession,
    action: string,
    size: number,
    requestAt: (offset: number, length: number) => Request<T>,
  ): Promise<T[]> {
    const requests: Promise<T>[] = [];
    for (let offset = 0; offset < size; offset += PACKET_BYTES) {
      requests.push(
        session.request(action, requestAt(offset, Math.min(PACKET_BYTES, size - offset)), this.signal),
      );
    }
    return Promise.all(requests);
  }
}

function fileEntry(name: string, stats: Stats): FileEntry | undefined {
  return stats.isFile() ? { name, size: stats.size, modifiedAt: stats.mtime * 1000 } : undefined;
}
