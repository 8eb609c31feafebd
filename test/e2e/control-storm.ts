import { mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { newVhost, runCli, startHost, tempFolder } from '../support';
import { call, onEvent, send, set, writeDataflow } from './dataflow-files';
import { control, linesIn, onFiles, onRequest, toFile } from './outages';

const PIPELINES = ['F', 'A', 'B'];

const action = fc.oneof(
  fc.tuple(fc.constantFrom('pause', 'resume', 'resume'), fc.constantFrom(...PIPELINES)),
  fc.tuple(fc.constantFrom('break the sink', 'repair the sink', 'mend by reload')),
  fc.tuple(fc.constantFrom('edit nodes', 'edit triggers'), fc.constantFrom(...PIPELINES)),
  fc.tuple(fc.constant('edit badly')),
) as fc.Arbitrary<[string, string?]>;

export interface StormResult {
  readonly sent: number;
  readonly lost: number[];
  readonly repeated: number;
  readonly setAside: string;
  /** Of a pipeline that nothing concerns. */
  readonly bystanderStatuses: number[];
  readonly slowestControlMs: number;
  /** From a reload that mends the sink until a record is written again. */
  readonly slowestMendMs: number;
  readonly exitCode: number | null;
}

/** Feeds files through F → A → B into a sink, while pauses, reloads and outages come in an order that `seed` picks. */
export async function controlStorm(seed: number, steps: number, hasBroker: boolean): Promise<StormResult> {
  const [inbox, root] = [tempFolder(), tempFolder()];
  const env = { DATAFLOW_BROKER_URL: hasBroker ? await newVhost() : '', DATAFLOW_STATE_DIR: tempFolder() };
  const edits = new Map<string, number>();
  const edit = (what: string) => edits.get(what) ?? 0;
  const pipeline = (name: string, trigger: { type: string }, ...nodes: { type: string }[]) => ({
    concurrency: 1 + (edit(`edit triggers ${name}`) % 4),
    nodes: [trigger, set('$.version', String(edit(`edit nodes ${name}`))), ...nodes],
  });

  // The sink writes below a folder. To break it, the folder is moved away and a file takes its place.
  let sink = 0;
  let isBroken = false;
  const folderOf = (n: number) => join(root, `sink-${n}`);
  const written = () =>
    Array.from({ length: sink + 1 }, (_, n) => [folderOf(n), `${folderOf(n)}-away`])
      .flat()
      .flatMap((folder) => linesIn(join(folder, 'out')) as { n: number }[]);
  const write = (file?: string) =>
    writeDataflow(
      {
        F: pipeline('F', onFiles(inbox), send('A')),
        A: pipeline('A', onEvent, call('C'), send('B')),
        B: pipeline('B', onEvent, toFile()),
        C: [onEvent],
        W: [onRequest],
      },
      file,
      { out: { directory: join(folderOf(sink), 'out') } },
    );
  mkdirSync(folderOf(sink));
  const file = write();
  const host = await startHost(['run', file], env);
  const reload = () => void (write(file), host.process.kill('SIGHUP'));

  let sent = 0;
  const feed = () => {
    const lines = Array.from({ length: 3 }, () => `{"n":${sent++}}\n`);
    writeFileSync(join(root, 'next'), lines.join(''));
    renameSync(join(root, 'next'), join(inbox, `${sent}.jsonl`));
  };
  const paused = new Set<string>();
  const bystanderStatuses = new Set<number>();
  let slowestControlMs = 0;
  let slowestMendMs = 0;
  const timedControl = async (verb: 'pause' | 'resume', name: string) => {
    const start = performance.now();
    await control(host, verb, name);
    slowestControlMs = Math.max(slowestControlMs, performance.now() - start);
    paused[verb === 'pause' ? 'add' : 'delete'](name);
  };
  const mend = async () => {
    mkdirSync(folderOf(++sink));
    isBroken = false;
    const start = performance.now();
    reload();
    if (paused.size > 0) return;
    feed();
    await host.waitFor(() => linesIn(join(folderOf(sink), 'out')).length > 0);
    slowestMendMs = Math.max(slowestMendMs, performance.now() - start);
  };

  for (const [verb, name] of fc.sample(action, { seed, numRuns: steps, unbiased: true })) {
    feed();
    if (verb === 'pause' || verb === 'resume') await timedControl(verb, name!);
    else if (verb === 'mend by reload') await mend();
    else if (verb === 'break the sink' && !isBroken) {
      renameSync(folderOf(sink), `${folderOf(sink)}-away`);
      // The sink makes its folder again if it is quicker than this.
      isBroken = tryTo(() => writeFileSync(folderOf(sink), ''));
      if (!isBroken) await mend();
    } else if (verb === 'repair the sink' && isBroken) {
      rmSync(folderOf(sink));
      await mend();
    } else if (verb === 'edit badly') {
      writeFileSync(file, 'pipelines: [');
      host.process.kill('SIGHUP');
    } else if (name) {
      edits.set(`${verb} ${name}`, edit(`${verb} ${name}`) + 1);
      reload();
    }
    bystanderStatuses.add(await host.status('/test/in'));
    await sleep(40);
  }

  for (const name of paused) await timedControl('resume', name);
  await mend();
  const lost = () => {
    const arrived = new Set(written().map(({ n }) => n));
    return Array.from({ length: sent }, (_, n) => n).filter((n) => !arrived.has(n));
  };
  await host.waitFor(() => lost().length === 0).catch(() => undefined);
  const { code: exitCode } = await host.stop();
  return {
    sent,
    lost: lost(),
    repeated: written().length - sent + lost().length,
    setAside: (await runCli(['errors', 'list', file, '--json'], { env })).stdout,
    bystanderStatuses: [...bystanderStatuses],
    slowestControlMs,
    slowestMendMs,
    exitCode,
  };
}

function tryTo(act: () => void): boolean {
  try {
    act();
    return true;
  } catch {
    return false;
  }
}
