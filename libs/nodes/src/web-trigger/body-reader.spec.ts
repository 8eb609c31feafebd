import { Readable } from 'node:stream';
import { BodyReader } from './body-reader';

const LIMIT = 16 * 1024 * 1024;
const largest = Buffer.alloc(LIMIT);
const requestOf = (chunks: Iterable<Buffer>): any => Object.assign(Readable.from(chunks), { headers: {} });

it('turns requests away while 64 MiB are in use, and takes them again afterwards', async () => {
  const reader = new BodyReader(LIMIT);
  let finish!: () => void;
  const finished = new Promise<void>((resolve) => (finish = resolve));
  const inUse: Promise<void>[] = [];
  for (let count = 0; count < 4; count++) {
    await new Promise<void>((isRead) => {
      inUse.push(reader.withBody(requestOf([largest]), () => (isRead(), finished)));
    });
  }
  await expect(reader.withBody(requestOf([]), async () => {})).rejects.toMatchObject({ statusCode: 503 });
  finish();
  await Promise.all(inUse);
  await expect(reader.withBody(requestOf([largest]), async () => {})).resolves.toBeUndefined();
});

it('frees what it had read of requests that broke off', async () => {
  const reader = new BodyReader(LIMIT);
  for (let count = 0; count < 20; count++) {
    const request = requestOf([largest]);
    const reading = reader.withBody(request, async () => {});
    request.once('data', () => request.destroy(new Error('aborted')));
    await expect(reading).rejects.toMatchObject({ statusCode: 400 });
  }
});
