import type { SetAsideMessage, SetAsideSelection } from './set-aside';

interface Entry {
  readonly message: SetAsideMessage;
}

/** Reads no further than it must. */
async function* selected<E extends Entry>(
  entries: AsyncIterable<E>,
  { matches, limit = Infinity }: SetAsideSelection,
): AsyncIterable<E> {
  if (limit <= 0) return;
  for await (const entry of entries) {
    if (matches && !matches(entry.message)) continue;
    yield entry;
    if (--limit <= 0) return;
  }
}

export async function* selectedMessages(entries: AsyncIterable<Entry>, selection: SetAsideSelection) {
  for await (const { message } of selected(entries, selection)) yield message;
}

/** Applies `act` to the first entry with this id, and tells whether there was one. */
export async function forOne<E extends Entry>(
  entries: AsyncIterable<E>,
  id: string,
  act: (entry: E) => unknown,
): Promise<boolean> {
  return (await forSelected(entries, { matches: (message) => message.id === id, limit: 1 }, act)) > 0;
}

/** Applies `act` to the selected entries, in order, and counts them. */
export async function forSelected<E extends Entry>(
  entries: AsyncIterable<E>,
  selection: SetAsideSelection,
  act: (entry: E) => unknown,
): Promise<number> {
  let count = 0;
  for await (const entry of selected(entries, selection)) {
    await act(entry);
    count++;
  }
  return count;
}
