import type { SetAsideMessage, SetAsideSelection } from './set-aside';

/** Applies `act` to the selected entries, in order, and counts them. Reads no further than it must. */
export async function forSelected<Entry extends { readonly message: SetAsideMessage }>(
  entries: AsyncIterable<Entry>,
  { matches, limit = Infinity }: SetAsideSelection,
  act: (entry: Entry) => unknown,
): Promise<number> {
  let count = 0;
  if (limit <= 0) return count;
  for await (const entry of entries) {
    if (matches && !matches(entry.message)) continue;
    await act(entry);
    if (++count >= limit) break;
  }
  return count;
}
