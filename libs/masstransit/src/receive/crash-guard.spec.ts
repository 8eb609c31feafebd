import { CrashGuard } from './crash-guard';

/** Admits a message that was running during a crash, in an endpoint of its own. */
function admitSuspect(start: () => Promise<unknown>) {
  const journal = { begin: async (ids) => new Map(ids.map((id) => [id, 1])), end() {}, async flush() {} };
  const message = { content: Buffer.from('{}') } as any;
  new CrashGuard(journal as any, async () => {}, true).admit({
    message,
    channel: { aborted: false },
    isRepeated: true,
    start,
  });
}

it('lets suspects of different endpoints take turns, but not wait for one that hangs', async () => {
  const order: string[] = [];
  await new Promise<void>((done) => {
    admitSuspect(() =>
      new Promise((resolve) => setTimeout(resolve, 20)).then(() => order.push('first ended')),
    );
    admitSuspect(() => new Promise(() => order.push('second hangs')));
    admitSuspect(async () => done());
  });
  expect(order).toEqual(['first ended', 'second hangs']);
});
