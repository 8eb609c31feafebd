/** Does `work` for each item, in order and for at most `limit` at once. Rejects as soon as one fails. */
export async function forEachAtMost<Item>(
  limit: number,
  items: readonly Item[],
  work: (item: Item) => Promise<void>,
): Promise<void> {
  const remaining = items.values();
  const takeTurns = async (): Promise<void> => {
    for (const item of remaining) await work(item);
  };
  await Promise.all(Array.from({ length: limit }, takeTurns));
}
