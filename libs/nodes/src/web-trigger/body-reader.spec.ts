import { PassThrough, Readable } from 'node:stream';
import { Logger } from '@nestjs/common';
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

describe('a slow upload', () => {
  const upload = (): any =>
    Object.assign(new PassThrough(), { headers: {}, socket: { remoteAddress: '::1' } });
  beforeAll(() => Logger.overrideLogger(false));
  beforeEach(() => jest.useFakeTimers({ doNotFake: ['nextTick'] }));
  afterEach(() => jest.useRealTimers());

  it.each([
    ['goes silent', 0],
    ['drips', 1],
  ])('is dropped when it %s, and others get its room', async (_, bytesPerSecond) => {
    const reader = new BodyReader(LIMIT);
    const uploads = Array.from({ length: 4 }, upload);
    const outcomes = uploads.map((request) =>
      reader.withBody(request, async () => {}).catch((error) => error),
    );
    for (const request of uploads) request.write(largest.subarray(100));
    await jest.advanceTimersByTimeAsync(1);
    await expect(reader.withBody(requestOf([]), async () => {})).rejects.toMatchObject({ statusCode: 503 });
    for (let second = 0; second < 21; second++) {
      for (const request of uploads) request.write(Buffer.alloc(bytesPerSecond));
      await jest.advanceTimersByTimeAsync(1000);
    }
    for (const outcome of outcomes) expect(await outcome).toMatchObject({ statusCode: 408 });
    await expect(reader.withBody(requestOf([largest]), async () => {})).resolves.toBeUndefined();
  });

  it('is read to its end as long as it moves', async () => {
    const [request, use] = [upload(), jest.fn()];
    const reading = new BodyReader(LIMIT).withBody(request, use);
    for (let second = 0; second < 60; second++) {
      request.write(Buffer.alloc(200));
      await jest.advanceTimersByTimeAsync(1000);
    }
    request.end();
    await reading;
    expect(use.mock.calls[0][0]).toHaveLength(12_000);
  });
});
