import { DataflowHost, type PipelineSnapshot, secrets } from '@dataflow-host/dataflow';
import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { ADAPTER_SETTINGS, type AdapterSettings, pipelineId } from './adapter-settings';
import { Deployer, rtIdOf } from './deployment/deployer';
import { ReportRelay } from './replicas/report-relay';
import { ReportBudget } from './reporting/report-budget';
import { RunReporter } from './reporting/run-reporter';
import type { PipelineCondition } from './reporting/status-lines';

/** OctoMesh puts an adapter to sleep after 30 idle minutes, and a wake-up call can hold up the connection for one. */
const WAKE_EVERY_MS = 60_000;

/** All that this replica has to tell the controller. */
@Injectable()
export class ReplicaReports implements OnModuleInit {
  readonly relay = new ReportRelay();
  readonly budget: ReportBudget;
  readonly runs: RunReporter;
  private readonly wokenAt = new Map<string, number>();

  constructor(
    private readonly host: DataflowHost,
    private readonly deployer: Deployer,
    @Inject(ADAPTER_SETTINGS) settings: AdapterSettings,
  ) {
    this.budget = new ReportBudget(settings.reportsPerMinute);
    this.runs = new RunReporter(this.relay.queue, this.budget, (rtId) => deployer.debugged.has(rtId));
  }

  onModuleInit(): void {
    this.host.observeRuns(this.runs.listener);
  }

  conditions(): PipelineCondition[] {
    const { wanted, outcome, notes } = this.deployer;
    const snapshots = new Map(
      this.host.snapshot().flatMap(({ pipelines }) => pipelines.map((each) => [each.rtId, each])),
    );
    return (wanted?.configuration.pipelines ?? []).map(rtIdOf).map((rtId) => {
      const snapshot = snapshots.get(rtId);
      const { succeeded = 0, failed = 0 } = snapshot?.runs ?? {};
      const refusal = outcome?.errors.find(({ pipelineRtEntityId }) => pipelineRtEntityId?.rtId === rtId);
      return {
        rtId,
        trouble: refusal?.errorMessage ?? troubleOf(snapshot),
        isPaused: snapshot?.state === 'paused',
        notes: [...(snapshot?.problems ?? []), ...(notes.get(rtId) ?? []).map((note) => secrets.mask(note))],
        runs: succeeded + failed,
        failed,
        leftOut: this.runs.leftOut.get(rtId) ?? 0,
      };
    });
  }

  /** The send does not wait for it: an event waits in its queue, and a command is repeated until someone listens. */
  wake(rtId: string): void {
    const now = performance.now();
    if (now - (this.wokenAt.get(rtId) ?? -Infinity) < WAKE_EVERY_MS) return;
    this.wokenAt.set(rtId, now);
    const { queue } = this.relay;
    const isQueued = queue.calls.some(
      (call) => call[0] === 'EnsurePipelineWorkloadRunningAsync' && call[1].rtId === rtId,
    );
    if (!isQueued) queue.add(['EnsurePipelineWorkloadRunningAsync', pipelineId(rtId)], 'first');
  }
}

function troubleOf({ state, reason }: Partial<PipelineSnapshot> = {}): string | undefined {
  const isHeldUp = state === 'outage' || state === 'failed' || (state === 'starting' && reason);
  return isHeldUp ? `Held up: ${reason}.` : undefined;
}
