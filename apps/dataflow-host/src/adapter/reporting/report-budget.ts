export type ReportKind = 'ordinary' | 'failed' | 'debugged';

/** Each kind has an allowance of its own, so that ordinary runs never crowd out the others. */
const SHARES: Record<ReportKind, number> = { ordinary: 1, failed: 2, debugged: 4 };
/** All pipelines together may report as much as this many busy ones. */
const BUSY_PIPELINES = 10;
/** A pipeline that has not reported for this long may do so beyond that, or busy ones would hide a nightly job. */
const QUIET_SECONDS = 60;

type Used = Record<ReportKind, number>;

const nothing = (): Used => ({ ordinary: 0, failed: 0, debugged: 0 });

/** Limits the runs that are reported, since each costs the controller two writes to a database that all tenants share. */
export class ReportBudget {
  private readonly byPipeline = new Map<string, { readonly used: Used; readonly quietAt: Used }>();
  private readonly total = nothing();
  private seconds = 0;

  constructor(private readonly perMinute: number) {}

  /** A minute's allowance can be taken at once. */
  take(pipelineRtId: string, kind: ReportKind): boolean {
    let account = this.byPipeline.get(pipelineRtId);
    if (!account) this.byPipeline.set(pipelineRtId, (account = { used: nothing(), quietAt: nothing() }));
    const { used, quietAt } = account;
    const limit = this.perMinute * SHARES[kind];
    if (used[kind] + 1 > limit) return false;
    if (this.total[kind] + 1 <= limit * BUSY_PIPELINES) this.total[kind]++;
    else if (this.seconds < quietAt[kind]) return false;
    used[kind]++;
    quietAt[kind] = this.seconds + QUIET_SECONDS;
    return true;
  }

  /** Gives back this replica's part of what `seconds` are worth. */
  refill(seconds: number, replicas: number): void {
    this.seconds += seconds;
    const earned = (this.perMinute * seconds) / 60 / replicas;
    for (const { used } of this.byPipeline.values()) giveBack(used, earned);
    giveBack(this.total, earned * BUSY_PIPELINES);
  }
}

function giveBack(used: Used, amount: number): void {
  for (const [kind, share] of Object.entries(SHARES) as [ReportKind, number][])
    used[kind] = Math.max(0, used[kind] - amount * share);
}
