// Runs the example from fresh state and outputs, so that it prints the same counters every time.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative, resolve } from 'node:path';

const here = import.meta.dirname;
const bin = join(here, '../../dist/bin/dataflow-host.mjs');
const out = resolve(here, process.env.TURBINES_OUT || 'out');
const outputs = ['TurbineTimeseries.jsonl', 'ErrorTimeseries.jsonl'].map((name) => join(out, name));

if (!existsSync(bin)) {
  console.error("The host is not built yet. Run 'npm run build' first.");
  process.exit(2);
}

for (const file of outputs) rmSync(file, { force: true });
const state = mkdtempSync(join(tmpdir(), 'turbines-'));
// A broker or other settings meant for a real host must not reach the demo.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(DATAFLOW|OCTO)_/.test(name)),
);
const args = ['run', join(here, 'dataflow.yaml'), '--once', '--state-dir', state, ...process.argv.slice(2)];
const { status } = spawnSync(process.execPath, [bin, ...args], { env, stdio: 'inherit' });
rmSync(state, { recursive: true, force: true });

console.log();
for (const file of outputs.filter((file) => existsSync(file))) console.log(`Wrote ${relative('', file)}`);
process.exitCode = status ?? 1;
