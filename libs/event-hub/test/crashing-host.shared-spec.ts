// A host that dies of the event "poison". Run as a child process with a broker URL and a pipeline.
import { writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { createEventHub } from '../src';

async function main([url, pipeline]: string[]) {
  const broker = { urls: [url!], instancePrefix: 'default' };
  const hub = await createEventHub({ broker, stateDir: '.', maxMessageBytes: 10_000 });
  const handle = async ({ value }: { value: string | null }) => {
    if (value === '"poison"') await sleep(20).then(() => process.kill(process.pid, 'SIGKILL'));
    // The neighbours are slower than the poison, so they are in hand whenever it strikes.
    await sleep(150);
    writeSync(1, `handled ${value}\n`);
  };
  hub.transport.onEvent(JSON.parse(pipeline!), handle, { concurrency: 8 });
}

void main(process.argv.slice(2));
