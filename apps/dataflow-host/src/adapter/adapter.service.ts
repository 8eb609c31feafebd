import { messageOf, pause, within } from '@dataflow-host/common';
import { DataflowHost, HOST_SETTINGS, type HostController, type HostSettings } from '@dataflow-host/dataflow';
import { EventHub, type Lease, type PipelineAddress, type Replica } from '@dataflow-host/event-hub';
import { Repositories } from '@dataflow-host/nodes';
import { type ControllerStatus, octoMeshCredentials } from '@dataflow-host/octomesh';
import { NodeCatalog } from '@dataflow-host/pipeline';
import {
  Inject,
  Injectable,
  Logger,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
} from '@nestjs/common';
import { ModuleRef } from '@nestjs/core';
import { ADAPTER_SETTINGS, type AdapterSettings } from './adapter-settings';
import type { AdapterStatus } from './adapter-status';
import { describeNodes } from './catalog/describe-nodes';
import { Deployer } from './deployment/deployer';
import { ReplicaReports } from './replica-reports';
import {
  type AdapterGroup,
  type AdapterTopics,
  type Announcement,
  ANNOUNCE_EVERY_MS,
  ANSWER_MS,
} from './replicas/adapter-topics';
import { ConnectionHolder } from './replicas/connection-holder';
import { ResourceMeter } from './reporting/resource-meter';

const HOLDER_SILENT_MS = 4 * ANNOUNCE_EVERY_MS;
const FETCH_MS = 10_000;
/** How long a stop waits for the last reports, and then for the controller to take note. */
const FAREWELL_MS = 2000;

/** This process as one replica of an OctoMesh adapter. It competes for the connection, and follows whoever holds it. */
@Injectable()
export class AdapterService
  implements AdapterStatus, HostController, OnApplicationBootstrap, OnModuleDestroy
{
  private readonly meter = new ResourceMeter();
  private readonly stopped = new AbortController();
  private group!: AdapterGroup;
  private lease?: Lease;
  /** Present while this replica holds the connection. */
  private holder?: ConnectionHolder;
  private announcement?: Announcement;
  private heardAt = performance.now();
  private isFetching = false;
  private fetchProblem?: string;
  private isStopping = false;

  constructor(
    private readonly host: DataflowHost,
    private readonly hub: EventHub,
    private readonly catalog: NodeCatalog,
    private readonly deployer: Deployer,
    private readonly reports: ReplicaReports,
    private readonly modules: ModuleRef,
    @Inject(HOST_SETTINGS) private readonly hostSettings: HostSettings,
    @Inject(ADAPTER_SETTINGS) private readonly settings: AdapterSettings,
  ) {
    host.controller = this;
  }

  get status(): ControllerStatus {
    if (this.holder) return this.holder.status;
    if (this.announcement && performance.now() - this.heardAt < HOLDER_SILENT_MS)
      return this.announcement.controller;
    const reason = this.isShutOut
      ? 'The replica that holds the connection to the controller does not answer. It may have another client secret'
      : 'No replica holds the connection to the controller';
    return { isRegistered: false, reason };
  }

  get holdsConnection(): boolean {
    return this.holder !== undefined;
  }

  get runsLeftOut(): ReadonlyMap<string, number> {
    return this.reports.runs.leftOut;
  }

  get problems(): readonly string[] {
    const { status } = this;
    const errors = this.deployer.outcome?.errors.map(({ errorMessage }) => errorMessage) ?? [];
    return status.isRegistered ? errors : [status.reason, ...errors];
  }

  get whyNotReady(): string | undefined {
    if (this.deployer.outcome || this.isShutOut) return undefined;
    return ['waiting for the first deployment', ...this.problems].join('. ');
  }

  onSendElsewhere({ pipelineRtId }: PipelineAddress): void {
    this.reports.wake(pipelineRtId);
  }

  onApplicationBootstrap(): void {
    const { tenantId } = this.hostSettings;
    const { controllerUrl: url, adapter, identity, replicaSecret, sampleSeconds } = this.settings;
    const { relay, budget } = this.reports;
    this.group = this.hub.replicas.join(`adapter-${tenantId}-${adapter.rtId}`, {
      handlers: this.handlers(),
      secret: replicaSecret,
      onConnected: () => {
        if (!this.holder) relay.retry();
        void this.group.askAll('hello', null, ANSWER_MS);
      },
    });
    void relay.run(this.group, this.stopped.signal);
    const refills = setInterval(() => budget.refill(1, this.announcement?.replicas ?? 1), 1000);
    this.stopped.signal.addEventListener('abort', () => clearInterval(refills));

    const credentials = identity && octoMeshCredentials({ ...identity, tenantId });
    const options = { url, tenantId, adapter, credentials, sampleSeconds, ...describeNodes(this.catalog) };
    const address = { tenantId, dataFlowRtId: 'adapter', pipelineRtId: adapter.rtId };
    this.lease = this.hub.coordination.lease(address, 'controller', async (held) => {
      this.holder = new ConnectionHolder(options, this.group, this.deployer);
      held.addEventListener('abort', () => (this.holder = undefined));
      await this.holder.run(held);
    });
  }

  /** Hands the connection on at once if another replica stays. Only the last one unregisters. */
  async onModuleDestroy(): Promise<void> {
    if (!this.lease) return;
    this.isStopping = true;
    const letGo = () => within(FAREWELL_MS, this.lease!.close());
    const handOver = async () => (!this.holder || (await this.holder.hasSuccessor()) ? letGo() : undefined);
    await Promise.all([handOver(), this.host.stopPipelines()]);

    const deadline = performance.now() + FAREWELL_MS;
    while (this.reports.relay.isBusy && this.status.isRegistered && performance.now() < deadline)
      await pause(20);
    if (this.holder) await within(FAREWELL_MS, this.holder.unregister());
    this.stopped.abort();
    await Promise.all([letGo(), this.group.leave()]);
  }

  /** After the client secret has changed, an old replica holds the connection until a new one is ready. */
  private get isShutOut(): boolean {
    return this.lease?.state === 'standing-by' && performance.now() - this.heardAt > HOLDER_SILENT_MS;
  }

  private handlers(): AdapterTopics {
    const { deployer, reports } = this;
    return {
      announce: (announcement, holder) => {
        this.follow(announcement, holder);
        return { version: deployer.wanted?.version, outcome: deployer.outcome, isStopping: this.isStopping };
      },
      inspect: () => ({ use: this.meter.measure(), pipelines: reports.conditions() }),
      unfinishedExecutions: () => reports.runs.unfinished,
      hello: () => this.holder?.announceSoon(),
      deployment: () => deployer.wanted && { ...deployer.wanted, running: deployer.running },
      relay: async (calls, from) => (await this.holder?.relay(calls, from)) ?? 0,
    };
  }

  private follow(announcement: Announcement, holder: Replica): void {
    if (announcement.modelVersion !== this.announcement?.modelVersion)
      this.modules.get(Repositories, { strict: false }).forgetModel(this.hostSettings.tenantId);
    this.announcement = announcement;
    this.heardAt = performance.now();
    this.reports.relay.routeTo(holder.id, announcement.controller.isRegistered);
    const isNews =
      announcement.version !== undefined && announcement.version !== this.deployer.wanted?.version;
    if (isNews && !this.holder && !this.isFetching && !this.isStopping) void this.fetchDeployment(holder);
  }

  /** If it fails, the next announcement causes another try. */
  private async fetchDeployment(holder: Replica): Promise<void> {
    this.isFetching = true;
    const deployment = await this.group.ask(holder.id, 'deployment', null, FETCH_MS).catch((error) => {
      const problem = `Cannot fetch the deployment from ${holder.name}: ${messageOf(error)}`;
      if (problem !== this.fetchProblem) new Logger('Adapter').warn((this.fetchProblem = problem));
    });
    this.isFetching = false;
    if (deployment && !this.holder && !this.isStopping) this.deployer.take(deployment);
  }
}
