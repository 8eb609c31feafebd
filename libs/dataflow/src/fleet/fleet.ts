import { ignore, within } from '@dataflow-host/common';
import { EventHub, type PipelineAddress, pipelineKey } from '@dataflow-host/event-hub';
import { Injectable } from '@nestjs/common';
import { version } from '../../../../package.json';
import { dataflowKey } from '../definition/dataflow-definition';
import { secrets } from '../monitoring/secrets';
import { FileDeployer } from '../sources/file-deployer';
import { DataflowHost } from '../supervision/dataflow-host';
import type { PipelineSupervisor } from '../supervision/pipeline-supervisor';
import { FleetView } from './fleet-view';
import { reportNodes, reportRuns, reportSearch } from './report-pipeline';
import type { FleetTopics, Member, ReplicaReport } from './reports';
import { ROLL_CALL_MS, Roster } from './roster';

const ANSWER_MS = 1000;
const STEP_OF_PAUSE_MS = 600;
const FAREWELL_MS = 250;
/** Readers share a status for this long, and longer where many pipelines make it costly. */
const STATUS_FRESH_MS = 200;
const STATUS_FRESH_MS_PER_PIPELINE = 8;

/** This replica among the others on its broker: it answers their questions, and asks its own. */
@Injectable()
export class Fleet {
  readonly view: FleetView;
  private readonly roster = new Roster();
  private readonly rollCalls = setInterval(() => void this.callRoll(), ROLL_CALL_MS).unref();
  private latest?: { readonly status: ReturnType<FleetView['status']>; freshUntil: number };
  private announcement?: Promise<unknown>;
  private isLeaving = false;

  constructor(
    private readonly host: DataflowHost,
    private readonly files: FileDeployer,
    private readonly hub: EventHub,
  ) {
    const onConnected = (): void => void Promise.all([host.pauses.sync(), this.callRoll()]);
    this.view = new FleetView(hub.replicas, ANSWER_MS, {
      handlers: this.handlers(),
      onConnected,
      isPrompt: true,
    });
    host.onDeployed = ({ tenantId }) => {
      this.view.join(tenantId);
      this.latest = undefined;
    };
    host.onStopped = () => this.leave();
    host.pauses.onSaved = (address, isPaused) => {
      // With an outbox the store is this replica's own, and so is the pause.
      if (!hub.pauses.needsPolling)
        this.announcement = this.view.ask([address], 'paused', { address, isPaused });
    };
  }

  /** All replicas that run this one's DataFlows. */
  status(): ReturnType<FleetView['status']> {
    if (this.latest && performance.now() < this.latest.freshUntil) return this.latest.status;
    const latest = (this.latest = { status: this.view.status(this.host.dataflows), freshUntil: Infinity });
    const freshMs = Math.max(STATUS_FRESH_MS, this.host.pipelines.length * STATUS_FRESH_MS_PER_PIPELINE);
    // Alone, it costs no message.
    void latest.status.catch(ignore).then((status) => {
      const isCheap = status?.replicas.length === 1 && freshMs === STATUS_FRESH_MS;
      latest.freshUntil = isCheap ? 0 : performance.now() + freshMs;
    });
    return latest.status;
  }

  /** Pauses or resumes a pipeline in all replicas. It waits only briefly for the broker and for the others. */
  async setPaused(address: PipelineAddress, isPaused: boolean): Promise<void> {
    const isSaved = await this.host.pauses.set(address, isPaused, STEP_OF_PAUSE_MS);
    if (isSaved && this.announcement) await within(STEP_OF_PAUSE_MS, this.announcement);
    this.latest = undefined;
  }

  private handlers(): FleetTopics {
    const { host, hub } = this;
    const about =
      <Report>(report: (pipeline: PipelineSupervisor) => Report) =>
      (key: string): Report | null => {
        const pipeline = host.pipelines.find(({ definition }) => pipelineKey(definition.address) === key);
        return pipeline ? report(pipeline) : null;
      };
    return {
      hello: (member) => {
        this.meet(member);
        return this.self;
      },
      status: (dataflows) => this.report(new Set(dataflows)),
      nodes: about(reportNodes),
      runs: about(reportRuns),
      errors: about(({ counters }) => counters.history.errors),
      search: ({ dataflows, query }) => {
        const pipelines = host.pipelines.filter(({ dataflow }) => dataflows.includes(dataflowKey(dataflow)));
        return pipelines.length > 0 ? reportSearch(pipelines, host.runIndex, query) : null;
      },
      paused: async ({ address, isPaused }) => {
        // The store has the last word, so that two commands at the same time leave all replicas alike.
        await (hub.outbox ? host.pauses.set(address, isPaused, ANSWER_MS) : host.pauses.sync(address));
        this.latest = undefined;
        return about(({ status }) => status.state)(pipelineKey(address));
      },
    };
  }

  private report(wanted: ReadonlySet<string>): ReplicaReport | null {
    const { host, files, hub } = this;
    const dataflows = host.snapshot().filter((dataflow) => wanted.has(dataflowKey(dataflow)));
    if (dataflows.length === 0) return null;
    const { unsaved, problem = 'there is no answer' } = host.pauses;
    const problems = [
      ...(host.controller?.problems ?? []),
      files.refusal && `A reload was refused, so the pipelines run as they were: ${files.refusal.reason}`,
      unsaved.size > 0 && `A pause or resume holds only for this replica until it can be stored: ${problem}`,
    ];
    return {
      version,
      time: new Date().toISOString(),
      whyNotReady: secrets.mask(host.whyNotReady),
      outbox: hub.outbox?.statistics,
      problems: problems.flatMap((message) => (message ? secrets.mask(message) : [])),
      pipelines: dataflows.flatMap(({ pipelines }) => pipelines),
      knows: this.roster.running(wanted),
    };
  }

  private get self(): Member {
    const dataflows = this.isLeaving ? [] : this.host.dataflows.map(dataflowKey);
    return { ...this.hub.replicas.self, version, dataflows };
  }

  private meet(member: Member): void {
    if (member.id !== this.hub.replicas.self.id) this.roster.note(member);
  }

  private async callRoll(timeoutMs?: number): Promise<void> {
    const tenants = this.view.tenants.map((tenantId) => ({ tenantId }));
    const poll = await this.view.ask(tenants, 'hello', this.self, timeoutMs).catch(ignore);
    for (const { answer } of poll?.answers ?? []) this.meet(answer);
  }

  private async leave(): Promise<void> {
    clearInterval(this.rollCalls);
    this.isLeaving = true;
    await within(FAREWELL_MS, this.callRoll(FAREWELL_MS));
    await this.view.leave();
  }
}
