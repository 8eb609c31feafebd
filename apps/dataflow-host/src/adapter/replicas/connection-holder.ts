import { randomUUID } from 'node:crypto';
import { ignore, messageOf } from '@dataflow-host/common';
import type { Poll, Replica } from '@dataflow-host/event-hub';
import {
  type AdapterConfiguration,
  ControllerClient,
  type ControllerListener,
  type ControllerOptions,
  type ControllerStatus,
  type HubCall,
  RefusedCallError,
} from '@dataflow-host/octomesh';
import { Logger } from '@nestjs/common';
import type { Deployer } from '../deployment/deployer';
import { combinedUse } from '../reporting/resource-meter';
import { StatusLines } from '../reporting/status-lines';
import { type AdapterGroup, ANNOUNCE_EVERY_MS, ANSWER_MS, type Progress } from './adapter-topics';
import { ExecutionLedger } from './execution-ledger';
import { isAppliedEverywhere, mergeOutcomes } from './merge-outcomes';
import { Wakeup } from './wakeup';

/** The controller waits 120 s for a deployment's result, and 60 s for an adapter that it has woken. */
const DEPLOYMENT_MS = 45_000;
const WHILE_DEPLOYING_MS = 50;

/** The work of the one replica that holds the connection to the controller, for as long as it does. */
export class ConnectionHolder implements ControllerListener {
  private readonly logger = new Logger('Adapter');
  private readonly client: ControllerClient;
  private readonly ledger: ExecutionLedger;
  private readonly announcements = new Wakeup();
  private readonly inspections = new Wakeup();
  private readonly refusedMethods = new Map<string, RefusedCallError>();
  private statusLines = new StatusLines();
  /** The pushes that wait for a result. */
  private owed = { results: 0, deadline: 0 };
  private replicas = 1;
  private modelVersion = randomUUID();

  constructor(
    private readonly options: ControllerOptions & { readonly sampleSeconds: number },
    private readonly group: AdapterGroup,
    private readonly deployer: Deployer,
  ) {
    this.client = new ControllerClient(options, this);
    this.ledger = new ExecutionLedger(this.client, group);
  }

  get status(): ControllerStatus {
    return this.client.status;
  }

  async run(held: AbortSignal): Promise<void> {
    held.addEventListener('abort', () =>
      [this.announcements, this.inspections].forEach((each) => each.notify()),
    );
    await Promise.all([this.client.run(held), this.keepAnnouncing(held), this.keepInspecting(held)]);
  }

  statusChanged(status: ControllerStatus): void {
    this.owed.results = 0;
    this.announceSoon();
    if (!status.isRegistered)
      return this.logger.warn(`Offline in OctoMesh, and trying again. ${status.reason}`);
    this.logger.log(`Registered as the adapter ${this.options.adapter.rtId} at ${this.options.url}`);
    this.refusedMethods.clear();
    this.ledger.settleInterrupted().catch((error) => this.noteRefusal(error));
  }

  configured(configuration: AdapterConfiguration): void {
    const { results, deadline } = this.owed;
    this.owed = { results: results + 1, deadline: results > 0 ? deadline : Date.now() + DEPLOYMENT_MS };
    this.deployer.take({ version: randomUUID(), configuration });
    this.announceSoon();
  }

  modelChanged(): void {
    this.modelVersion = randomUUID();
    this.announceSoon();
  }

  announceSoon(): void {
    this.announcements.notify();
  }

  /** Resolves with how many of the calls are dealt with. The rest are for the next connection. */
  async relay(calls: readonly HubCall[], from: Replica): Promise<number> {
    for (const [index, call] of calls.entries()) {
      if (!(await this.send(call))) return index;
      this.ledger.note(call, from);
    }
    return calls.length;
  }

  async hasSuccessor(): Promise<boolean> {
    return (await this.announce()).answers.some(({ answer }) => !answer.isStopping);
  }

  async unregister(): Promise<void> {
    await this.send(['UnRegisterAdapterAsync', this.options.adapter]);
  }

  private async keepAnnouncing(held: AbortSignal): Promise<void> {
    while (!held.aborted) {
      const poll = await this.announce();
      if (held.aborted) return;
      if (!this.deployer.wanted) await this.adoptDeployment(poll);
      this.answerPushes(poll);
      for (const call of this.ledger.abandoned(poll)) void this.send(call);
      await this.announcements.sleep(this.owed.results > 0 ? WHILE_DEPLOYING_MS : ANNOUNCE_EVERY_MS);
    }
  }

  private async announce(): Promise<Poll<Progress>> {
    const announcement = {
      version: this.deployer.wanted?.version,
      controller: this.status,
      replicas: this.replicas,
      modelVersion: this.modelVersion,
    };
    const poll = await this.group.askAll('announce', announcement, ANSWER_MS);
    this.replicas = Math.max(1, poll.answers.length);
    return poll;
  }

  /** A new replica that became the holder while the controller is away runs what the others run. */
  private async adoptDeployment({ answers }: Poll<Progress>): Promise<void> {
    const other = answers.find(({ answer }) => answer.version)?.replica;
    const deployment = other && (await this.group.ask(other.id, 'deployment', null, ANSWER_MS).catch(ignore));
    if (deployment && !this.deployer.wanted) this.deployer.take(deployment);
  }

  /** A result does not say which push it answers, so each push gets that of the newest. */
  private answerPushes(poll: Poll<Progress>): void {
    const { owed, deployer } = this;
    if (owed.results === 0 || (!isAppliedEverywhere(poll, deployer.wanted!) && Date.now() < owed.deadline))
      return;
    const result = mergeOutcomes(poll, deployer.wanted!);
    for (; owed.results > 0; owed.results--)
      void this.send(['SendDeploymentUpdateResultAsync', this.options.adapter, result]);
    this.statusLines = new StatusLines();
    this.inspections.notify();
  }

  /** Samples also let the controller notice that it has forgotten a registered adapter. */
  private async keepInspecting(held: AbortSignal): Promise<void> {
    while (!held.aborted) {
      await this.inspections.sleep(this.options.sampleSeconds * 1000);
      if (held.aborted || !this.status.isRegistered || this.owed.results > 0) continue;
      const replicas = (await this.group.askAll('inspect', null, ANSWER_MS)).answers.map(
        ({ answer }) => answer,
      );
      if (replicas.length === 0) continue;
      const use = combinedUse(replicas.map(({ use }) => use));
      const timestamp = new Date().toISOString();
      await this.send([
        'ReportAdapterMetricsAsync',
        { ...use, adapterRtEntityId: this.options.adapter, timestamp },
      ]);
      for (const line of this.statusLines.due(replicas.flatMap(({ pipelines }) => pipelines)))
        await this.send(['ReportPipelineStatusAsync', line]);
    }
  }

  /** False if the connection is down. A call that the controller refuses is not worth repeating. */
  private async send([method, ...args]: HubCall): Promise<boolean> {
    if (this.refusedMethods.get(method)?.isUnknownMethod) return true;
    return this.client.call(method, ...args).then(
      () => true,
      (error) => this.noteRefusal(error),
    );
  }

  private noteRefusal(error: unknown): boolean {
    if (!(error instanceof RefusedCallError)) return false;
    if (!this.refusedMethods.has(error.method)) this.logger.warn(`The controller ${messageOf(error)}`);
    this.refusedMethods.set(error.method, error);
    return true;
  }
}
