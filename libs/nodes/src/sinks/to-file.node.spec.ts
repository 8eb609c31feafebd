import { existsSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { HandBackError } from '@dataflow-host/common';
import { fromPlain } from '@dataflow-host/pipeline';
import { loadPipeline, newRun } from '../../../../test/engine/run-pipeline';
import { runRecords } from '../../../../test/engine/run-records';
import { tempFolder, waitFor } from '../../../../test/support';

const toFile = (options = '') => `[{ type: ToFile@1, file: out/a.jsonl, ${options} }]`;
const written = (folder) => readFileSync(join(folder, 'out/a.jsonl'), 'utf8');

describe('ToFile@1', () => {
  it('appends a line for each record, with numbers as they were written', async () => {
    const baseDir = tempFolder();
    await runRecords(toFile(), '{"records": [ {"n": 1.50,\n "t": "é\\n"}, 7 ]}', { baseDir });
    const { nodeCounts } = await runRecords(toFile('path: $'), { whole: true }, { baseDir });
    expect(written(baseDir)).toBe('{"n":1.50,"t":"é\\n"}\n7\n{"whole":true}\n');
    expect(nodeCounts).toEqual([[1, 1, 0, 0]]);
  });

  it.each([
    ['sub', 'sub'],
    ['""', '.'],
  ])('with the directory %s of a configuration writes to %s', async (directory, folder) => {
    const baseDir = tempFolder();
    const configurations = `out: { directory: ${directory} }`;
    await runRecords(toFile('configuration: out'), { records: [1] }, { baseDir, configurations });
    expect(written(join(baseDir, folder))).toBe('1\n');
  });

  it('starts a new line after one that a crash cut short', async () => {
    const baseDir = tempFolder({ 'out/a.jsonl': '{"n":' });
    await runRecords(toFile(), { records: [1] }, { baseDir });
    expect(written(baseDir)).toBe('{"n":\n1\n');
  });

  it('keeps the order of runs that write at once', async () => {
    const baseDir = tempFolder();
    const pipeline = await loadPipeline(`transformations: ${toFile()}`, { baseDir });
    const numbers = [...Array(200).keys()];
    await Promise.all(numbers.map((n) => pipeline.execute(fromPlain({ records: [n] }), newRun())));
    expect(written(baseDir)).toBe(`${numbers.join('\n')}\n`);
  });

  it('writes each record once, and to the new file, when the file is moved away during writes', async () => {
    const baseDir = tempFolder({ 'out/a.jsonl': '' });
    const pipeline = await loadPipeline(`transformations: ${toFile()}`, { baseDir });
    const file = (name) => join(baseDir, `out/${name}.jsonl`);
    const runs: Promise<unknown>[] = [];
    const movedBefore: number[] = [];
    for (let n = 0; movedBefore.length < 20 || n <= movedBefore.at(-1)!; n++) {
      if (n % 50 === 49 && movedBefore.length < 20 && existsSync(file('a'))) {
        renameSync(file('a'), file(n));
        movedBefore.push(n);
      }
      runs.push(pipeline.execute(fromPlain({ records: [n] }), newRun()));
      await nextTurn();
    }
    await Promise.all(runs);
    const numbersIn = (name) => readFileSync(file(name), 'utf8').split('\n').slice(0, -1).map(Number);
    expect([...movedBefore, 'a'].flatMap(numbersIn)).toEqual([...runs.keys()]);
    expect(movedBefore.filter((n) => numbersIn(n).some((written) => written >= n))).toEqual([]);
  });

  it('writes nothing in a dry run', async () => {
    const baseDir = tempFolder();
    await runRecords(toFile(), { records: [1] }, { baseDir, run: newRun({ isDryRun: true }) });
    expect(readdirSync(baseDir)).toEqual([]);
  });

  it('waits while the file cannot be written, and hands the records back if it has to stop', async () => {
    const baseDir = tempFolder({ out: 'a file in the place of the folder' });
    const pipeline = await loadPipeline(`transformations: ${toFile()}`, { baseDir });
    const [node] = pipeline.nodes;
    const stopped = newRun();
    const first = pipeline.execute(fromPlain({ records: [1] }), stopped);
    const second = pipeline.execute(fromPlain({ records: [2] }), newRun());
    expect(await waitFor(() => node.outage)).toContain('Cannot write');
    stopped.interrupt('stopping');
    await expect(first).rejects.toThrow(HandBackError);
    rmSync(join(baseDir, 'out'));
    await second;
    expect([written(baseDir), node.outage, node.counts.input]).toEqual(['2\n', undefined, 1]);
  });
});
