import { setTimeout as sleep } from 'node:timers/promises';
import { JsonObject, parseDocument, toPlain } from '@dataflow-host/pipeline';
import fc from 'fast-check';
import { HandBackError } from '@dataflow-host/common';
import { loadPipeline, newRun } from '../../../../test/engine/run-pipeline';
import { runRecords } from '../../../../test/engine/run-records';

const CONVERT = '{ type: ConvertDataType@1, path: $.n, targetPath: $.n, valueType: Double }';
const CALL =
  '{ type: ToPipelineDataEvent@1, awaitResult: true, targetPipelineRtId: aa0000000000000000000003 }';
const process = (body, options = '') =>
  `{ type: ProcessRecords@1, description: Convert, transformations: [${body}], ${options} }`;
const origin = (lines, version = 'v1') => ({ file: 'day1.csv', version, lines });
const batch = { records: [{ n: '1' }, { n: 'x' }, { n: '3.5' }], origin: origin([2, 3, 5]) };

describe('ProcessRecords@1', () => {
  it('takes a bad record out, and keeps its neighbours with their lines', async () => {
    const { output, rejected, counts, nodeCounts } = await runRecords(`[${process(CONVERT)}]`, batch);
    expect(output).toEqual({ records: [{ n: 1 }, { n: 3.5 }], origin: origin([2, 5]) });
    expect(rejected).toMatchObject([
      { record: { n: 'x' }, node: 'ConvertDataType@1 (Convert)', file: 'day1.csv', line: 3 },
    ]);
    expect(counts).toEqual({ input: 3, output: 2, error: 1, discarded: 0 });
    expect(nodeCounts).toEqual([
      [3, 2, 1, 0],
      [3, 2, 1, 0],
    ]);
  });

  it('reports the record as it entered, and the description of the inner node if it has one', async () => {
    const body = `${CONVERT}, { type: Validate@1, description: Check, required: [id] }`;
    const { rejected } = await runRecords(`[${process(body)}]`, { records: [{ n: '1' }] });
    expect(rejected).toEqual([
      {
        record: { n: '1' },
        node: 'Validate@1 (Check)',
        code: 'REQUIRED_FIELD_MISSING',
        message: 'id is required, but is missing',
      },
    ]);
  });

  it('does not borrow a missing field from the batch', async () => {
    const body = '{ type: FormatString@1, format: "{$.id}", targetPath: $.text }';
    const { rejected } = await runRecords(`[${process(body)}]`, { id: 'batch', records: [{}] });
    expect(rejected).toHaveLength(1);
  });

  it('gives a record the same identity in any batch, and another in a new upload', async () => {
    const identity = async (input) => (await runRecords(`[${process(CONVERT)}]`, input)).rejected[0].identity;
    const alone = (version) => ({ records: [{ n: 'x' }], origin: origin([3], version) });
    expect(await identity(alone('v1'))).toBe(await identity(batch));
    expect(await identity(alone('v2'))).not.toBe(await identity(batch));
  });

  it('names no line once the lines no longer match the records', async () => {
    const input = { ...batch, origin: origin([2, 3]) };
    const check = '{ type: Validate@1, rules: { n: { maximum: 2 } } }';
    const { rejected } = await runRecords(`[${process(CONVERT)}, ${check}]`, input);
    expect(rejected.map(({ line }) => line)).toEqual([undefined, undefined]);
  });

  it('finds the origin beside records at any path', async () => {
    const { output } = await runRecords(`[${process(CONVERT, 'path: $.input.records')}]`, { input: batch });
    expect(output.input.origin.lines).toEqual([2, 5]);
  });

  it('counts what it discards', async () => {
    const { rejected, counts } = await runRecords(`[${process(CONVERT, 'onRecordError: Discard')}]`, batch);
    expect([rejected, counts]).toEqual([[], { input: 3, output: 2, error: 0, discarded: 1 }]);
  });

  it('fails the run with the place of the record on StopPipeline', async () => {
    await expect(runRecords(`[${process(CONVERT, 'onRecordError: StopPipeline')}]`, batch)).rejects.toThrow(
      /ProcessRecords@1.*day1.csv, line 3: ConvertDataType@1/,
    );
  });

  it('fails a record whose own array holds a bad item, so that it is counted once', async () => {
    const nested = process(process(CONVERT, 'path: $.items'));
    const { rejected, counts } = await runRecords(`[${nested}]`, {
      records: [{ items: [{ n: 'x' }, { n: 'y' }] }, { items: [{ n: '1' }] }],
    });
    expect(rejected).toMatchObject([{ message: expect.stringContaining('$.items[0]') }]);
    expect(counts).toEqual({ input: 2, output: 1, error: 1, discarded: 0 });
  });

  it('does not pass on a record whose nodes were stopped halfway', async () => {
    const request = '{ type: MakeHttpRequest@1, url: "http://127.0.0.1/", onHttpError: LogAndStop }';
    const run = newRun({ outside: { fetch: async () => new Response('', { status: 404 }) } });
    const { output, rejected } = await runRecords(`[${process(request)}]`, { records: [{}] }, { run });
    expect([output.records, rejected]).toMatchObject([[], [{ code: 'RECORD_STOPPED' }]]);
  });

  it('fails when there are no records at its path', async () => {
    await expect(runRecords(`[${process(CONVERT)}]`, { rows: [] })).rejects.toThrow(
      "at '$.records', but it is missing",
    );
  });

  it('keeps the order of results and of errors when records wait in parallel', async () => {
    const call = async (_, payload) => {
      const { n } = toPlain(payload) as any;
      await sleep(20 - n * 4);
      if (n % 2) throw new Error('odd');
      return JsonObject.empty;
    };
    const { output, rejected } = await runRecords(
      `[${process(CALL, 'maxDegreeOfParallelism: 4')}]`,
      { records: [0, 1, 2, 3].map((n) => ({ n })) },
      { run: newRun({ outside: { call } }) },
    );
    expect(output.records.map(({ n }) => n)).toEqual([0, 2]);
    expect(rejected.map(({ record }) => record)).toEqual([{ n: 1 }, { n: 3 }]);
  });

  it.each([
    ['an outage that outlasts the run', new HandBackError('still waiting'), 1, /still waiting/],
    ['a shutdown', new HandBackError('stopping'), undefined, /stopping/],
    ['the deadline', new Error('aborted'), 1, /took longer/],
  ])('blames no record for %s', async (_, error, timeoutMs, message) => {
    const run = newRun({ timeoutMs, outside: { call: () => sleep(5).then(() => Promise.reject(error)) } });
    await expect(runRecords(`[${process(CALL)}]`, batch, { run })).rejects.toThrow(message);
    expect(run.records.rejected).toEqual([]);
  });

  it('accounts for every record and its line, whatever fails where', async () => {
    const pipeline = await loadPipeline(
      `transformations: [${process(CONVERT)}, { type: Validate@1, onRecordError: Discard, rules: { n: { minimum: 0 } } }]`,
    );
    const property = fc.asyncProperty(fc.array(fc.constantFrom('1', '-1', 'x')), async (cells) => {
      const records = cells.map((n, line) => ({ n, line }));
      const run = newRun();
      const input = JSON.stringify({ records, origin: origin(records.map(({ line }) => line)) });
      const output = toPlain(await pipeline.execute(parseDocument(input), run)) as any;
      const linesOf = (cell) => records.filter(({ n }) => n === cell).map(({ line }) => line);
      expect(output.records.map(({ line }) => line)).toEqual(linesOf('1'));
      expect(output.origin.lines).toEqual(linesOf('1'));
      expect(run.records.rejected.map(({ line }) => line)).toEqual(linesOf('x'));
      expect(run.records.counts('succeeded').discarded).toBe(linesOf('-1').length);
    });
    await fc.assert(property, { seed: 4 });
  });
});
