export type ReportKind = 'ordinary' | 'failed' | 'debugged';

/** Each kind has an allowance of its own, so that ordinary runs never crowd out the others. */
const SHARES: Record<ReportKind, number> = { ordinary: 1, failed: 2, debugged: 4 };
/** All pipelines together may report as much as this many busy ones. */
const BUSY_PIPELINES = 10;

type Used = Record<ReportKind, number>;

const nothing = (): Used => ({ ordinary: 0, failed: 0, debugged: 0 });

/** Limits the runs that are reported, since each costs the controller two writes to a database that all tenants share. */
export class ReportBudget {
  private readonly byPipeline = new Map<string, Used>();
  private readonly total = nothing();

  constructor(private readonly perMinute: number) {}

  /** A minute's allowance can be taken at once. */
  take(pipelineRtId: string, kind: ReportKind): boolean {
    let used = this.byPipeline.get(pipelineRtId);
    if (!used) this.byPipeline.set(pipelineRtId, (used = nothing()));
    const limit = this.perMinute * SHARES[kind];
    if (used[kind] + 1 > limit || this.total[kind] + 1 > limit * BUSY_PIPELINES) return false;
    used[kind]++;
    this.total[kind]++;
    return true;
  }

  /** Gives back this replica's part of what `seconds` are worth. */
  refill(seconds: number, replicas: number): void {
    const earned = (this.perMinute * seconds) / 60 / replicas;
    for (const used of this.byPipeline.values()) giveBack(used, earned);
    giveBack(this.total, earned * BUSY_PIPELINES);
  }
}

function giveBack(used: Used, amount: number): void {
  for (const [kind, share] of Object.entries(SHARES) as [ReportKind, number][])
    used[kind] = Math.max(0, used[kind] - amount * share);
}
