import type { FileMemory } from '../memory/file-memory';
import { type FileEntry, versionOf } from './folder';

/**
 * A file that the memory does not know may have been renamed, as loggers do, or read under another path. It
 * takes over that progress, which counts only if its version or its content then proves to be the same.
 */
export function recognize(files: readonly FileEntry[], folder: string, memory: FileMemory): void {
  const unknown = files.filter(({ name, id }) => {
    const known = memory.get(folder, name);
    return !known || known.id !== id;
  });
  if (unknown.length === 0) return;
  const ids = new Set(unknown.map(({ id }) => id));
  const renamed = new Map(
    [...memory.all(folder)]
      .filter(({ progress: { id } }) => id !== undefined && ids.has(id))
      .sort((a, b) => a.progress.line - b.progress.line)
      .map(({ progress }) => [progress.id, progress]),
  );
  for (const file of unknown) {
    const { name, id } = file;
    if (renamed.has(id)) memory.set(folder, name, renamed.get(id)!);
    if (memory.get(folder, name)) continue;
    const same = memory.formerly(name).find(({ progress }) => progress.version === versionOf(file));
    if (!same) continue;
    memory.forget(same.folder, name);
    memory.set(folder, name, { ...same.progress, missingSince: undefined });
  }
}
