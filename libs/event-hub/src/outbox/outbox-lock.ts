import { join } from 'node:path';
import type { open, Transaction } from 'lmdb';

/** By folder. The open transaction is the claim, and LMDB ends one that is collected as garbage. */
const heldHere = new Map<string, Transaction>();

/**
 * Claims an outbox for this process, or throws. LMDB keeps a table of the processes that read a database and
 * checks it against the kernel's file locks, so the claim ends with its process and reaches across containers.
 */
export async function lockOutbox(folder: string, openDatabase: typeof open): Promise<() => Promise<void>> {
  const refusal = new Error(
    `Another host uses the outbox in ${folder}. Give each host a --state-dir of its own`,
  );
  if (heldHere.has(folder)) throw refusal;
  const database = openDatabase({ path: join(folder, 'owner.mdb'), overlappingSync: false });
  let claim: Transaction | undefined;
  let readers: string[] = [];
  try {
    claim = database.useReadTransaction();
    database.readerCheck();
    readers = database.readerList().match(/^\s*\d+/gm) ?? [];
  } catch {
    // A reader in another container has the same process id.
    claim = undefined;
  }
  if (!claim || readers.some((pid) => Number(pid) !== process.pid)) {
    await database.close();
    throw refusal;
  }
  heldHere.set(folder, claim);
  return () => database.close().finally(() => heldHere.delete(folder));
}
