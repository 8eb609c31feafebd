import { ReportBudget, type ReportKind } from './report-budget';
import { ReportQueue } from './report-queue';
import { StatusLines } from './status-lines';

function takeAll(budget: ReportBudget, pipeline: string, kind: ReportKind): number {
  let taken = 0;
  while (budget.take(pipeline, kind)) taken++;
  return taken;
}

describe('the budget for reports', () => {
  it('keeps an allowance for failures, for debugging and for other pipelines', () => {
    const budget = new ReportBudget(30);
    expect((['ordinary', 'failed', 'debugged'] as const).map((kind) => takeAll(budget, 'a', kind))).toEqual([
      30, 60, 120,
    ]);
    const others = Array.from({ length: 20 }, (_, index) => takeAll(budget, `p${index}`, 'ordinary'));
    expect(others).toEqual([...Array(9).fill(30), ...Array(11).fill(1)]);
  });

  it('lets a pipeline report once a minute, however busy the others are', () => {
    const budget = new ReportBudget(30);
    const reported = Array.from({ length: 180 }, () => {
      for (let busy = 0; busy < 20; busy++) takeAll(budget, `p${busy}`, 'failed');
      const taken = takeAll(budget, 'last', 'failed');
      budget.refill(1, 1);
      return taken;
    });
    expect(reported.flatMap((taken, second) => Array(taken).fill(second))).toEqual([0, 60, 120]);
  });

  it('is refilled at a rate that the replicas share, and never beyond a minute', () => {
    const budget = new ReportBudget(30);
    takeAll(budget, 'a', 'ordinary');
    budget.refill(60, 3);
    expect(takeAll(budget, 'a', 'ordinary')).toBe(10);
    budget.refill(3600, 1);
    expect(takeAll(budget, 'a', 'ordinary')).toBe(30);
  });
});

describe('the queue of reports', () => {
  const call = (text: string) => ['FailOrphanedExecutionsAsync', text] as const;

  it('keeps what was not delivered, and what was put first meanwhile', async () => {
    const queue = new ReportQueue(() => {});
    for (const text of 'abc') queue.add(call(text));
    const isComplete = await queue.deliverNext(async () => (queue.add(call('urgent'), 'first'), 2));
    expect([isComplete, queue.calls]).toEqual([false, [call('urgent'), call('c')]]);
  });

  it('closes to the debug points of a fast pipeline, and stays open to the history and to manual runs', async () => {
    const queue = new ReportQueue(() => {});
    queue.add(['SendDebugDataAsync', {}, 'id', { input: 'x'.repeat(2 ** 23) }] as any);
    expect([queue.hasRoomForPoints(false), queue.hasRoomForPoints(true), queue.hasRoom(true)]).toEqual([
      false,
      true,
      true,
    ]);
    await queue.deliverNext(async (calls) => calls.length);
    expect(queue.hasRoomForPoints(false)).toBe(true);
  });

  it('closes to ordinary reports first, and opens again', async () => {
    const queue = new ReportQueue(() => {});
    queue.add(call('x'.repeat(2 ** 21)));
    expect([queue.hasRoom(true), queue.hasRoom()]).toEqual([false, true]);
    await queue.deliverNext(async (calls) => calls.length);
    expect([queue.hasRoom(true), queue.isEmpty]).toEqual([true, true]);
  });
});

describe('status lines', () => {
  const replica = (more = {}) => ({
    rtId: 'a',
    isPaused: false,
    notes: [],
    runs: 5,
    failed: 1,
    leftOut: 2,
    ...more,
  });

  it('are sent for a change of state at once, and for new counts only now and then', () => {
    const lines = new StatusLines();
    expect(lines.due([replica(), replica()])).toMatchObject([
      { message: 'Running on 2 replicas. 10 runs, 2 failed, 4 left out of the history.', isError: false },
    ]);
    expect(lines.due([replica(), replica({ runs: 6 })])).toEqual([]);
    const [line] = lines.due([replica(), replica({ trouble: 'x'.repeat(2000) })]);
    expect(line).toMatchObject({
      message: expect.stringMatching(/^On 1 of 2 replicas: x+ 10 runs/),
      isError: true,
    });
    expect(line!.message).toHaveLength(1000);
  });
});
