// Starts the ERP, runs the DataFlow from fresh state, and prints what was booked and what was set aside.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startErp } from './erp.mjs';

const BOOKABLE_ORDERS = 6;

const bin = join(import.meta.dirname, '../../dist/bin/dataflow-host.mjs');
if (!existsSync(bin)) {
  console.error("The host is not built yet. Run 'npm run build' first.");
  process.exit(2);
}

const erp = await startErp(0);
const state = mkdtempSync(join(tmpdir(), 'orders-erp-'));
// A broker, a proxy or other settings meant for a real host must not reach the demo.
const inherited = Object.entries(process.env).filter(
  ([name]) => !/^(DATAFLOW|OCTO|ERP)_|_proxy$/i.test(name),
);
const env = { ...Object.fromEntries(inherited), ERP_URL: erp.url };

function start(...args) {
  const flags = [join(import.meta.dirname, 'dataflow.yaml'), '--state-dir', state, '--log-format', 'text'];
  const child = spawn(process.execPath, [bin, ...args, ...flags], { env, stdio: 'inherit' });
  return { child, exited: once(child, 'exit') };
}

// Not with --once, which would leave the order that waits for its redelivery to the next start.
const host = start('run', '--port', '0');
const deadline = Date.now() + 60_000;
while (erp.bookings.length < BOOKABLE_ORDERS && host.child.exitCode === null && Date.now() < deadline)
  await sleep(50);
host.child.kill();
await host.exited;

console.log('\nThe ERP has booked:');
for (const { id, customer, payment } of erp.bookings)
  console.log(`  order ${id} for ${customer}${payment ? `, payment in ${payment}` : ''}`);
console.log('\nSet aside for a person:');
await start('errors', 'list').exited;

erp.server.close();
rmSync(state, { recursive: true, force: true });
process.exitCode = erp.bookings.length === BOOKABLE_ORDERS ? 0 : 1;
