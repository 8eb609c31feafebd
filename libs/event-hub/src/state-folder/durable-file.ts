import { randomUUID } from 'node:crypto';
import { mkdir, open, readdir, readFile, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { messageOf } from '@dataflow-host/common';

const VERSION = 1;

/** After a crash the file holds the old record or the new one. */
export async function writeRecord(path: string, record: object): Promise<void> {
  await makeFolder(dirname(path));
  const draft = join(dirname(path), `.${basename(path)}.${randomUUID()}.tmp`);
  try {
    const file = await open(draft, 'w', 0o600);
    try {
      await file.writeFile(JSON.stringify({ version: VERSION, ...record }));
      await file.sync();
    } finally {
      await file.close();
    }
    await rename(draft, path);
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
  await flushFolder(dirname(path));
}

export async function readRecord<T>(path: string): Promise<T | undefined> {
  const text = await unlessMissing(readFile(path, 'utf8'));
  if (text === undefined) return undefined;
  try {
    const record = JSON.parse(text) as T & { version?: unknown };
    if (record.version === VERSION) return record;
    throw new Error(`its format version is ${String(record.version)}, and this release reads ${VERSION}`);
  } catch (error) {
    throw new Error(`Cannot read ${path}: ${messageOf(error)}`, { cause: error });
  }
}

/** Does nothing if another process has taken the file meanwhile. */
export async function moveRecord(from: string, to: string): Promise<void> {
  await makeFolder(dirname(to));
  await unlessMissing(rename(from, to));
  await flushFolder(dirname(to));
}

/** Sorted, and without drafts. */
export async function namesIn(folder: string): Promise<string[]> {
  const names = (await unlessMissing(readdir(folder))) ?? [];
  return names.filter((name) => !name.startsWith('.')).sort();
}

export async function makeFolder(folder: string): Promise<void> {
  const firstMade = await mkdir(folder, { recursive: true, mode: 0o700 });
  if (firstMade === undefined) return;
  for (let made = folder; made.length >= firstMade.length; made = dirname(made)) {
    await flushFolder(dirname(made));
  }
}

/** A new or renamed file outlasts a crash only after this. */
export async function flushFolder(folder: string): Promise<void> {
  // Windows cannot flush a folder, and journals its entries anyway.
  if (process.platform === 'win32') return;
  const handle = await open(folder, 'r');
  await handle.sync().finally(() => handle.close());
}

function unlessMissing<T>(operation: Promise<T>): Promise<T | undefined> {
  return operation.catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return undefined;
    throw error;
  });
}
