import {
  type GroupOptions,
  type PipelineAddress,
  pipelineKey,
  type Replica,
  type ReplicaGroup,
  type Replicas,
} from '@dataflow-host/event-hub';
import { type DataflowId, dataflowKey } from '../definition/dataflow-definition';
import type { PastError } from '../monitoring/run-history';
import { type FleetStatus, fleetStatusOf, type Reported } from './fleet-status';
import { MOST_FOUND } from './report-pipeline';
import type { FleetTopics, NodeTreeReport, RunReport } from './reports';
import { totalOfNodes } from './totals';

const MOST_LISTED = 100;

type Answer<Topic extends keyof FleetTopics> = NonNullable<Awaited<ReturnType<FleetTopics[Topic]>>>;
type From = { readonly replica: string };

export interface Answers<Topic extends keyof FleetTopics> {
  readonly answers: { readonly replica: Replica; readonly answer: Answer<Topic> }[];
  /** How many replicas are connected and gave no answer. Undefined if the broker could not be asked. */
  readonly unanswered: number | undefined;
}

export interface Found {
  /** Oldest first. `pipeline` is a key. */
  readonly runs: (RunReport & From & { readonly pipeline: string })[];
  readonly omitted: number;
  /** How far back the history of every replica that answered is complete. */
  readonly since?: string;
  readonly answered: readonly Replica[];
}

/** Asks all replicas, and puts their answers together. There is one group of replicas for each tenant. */
export class FleetView {
  private readonly groups = new Map<string, ReplicaGroup<FleetTopics>>();
  private lastReports = new Map<string, Reported>();

  /** @param options Without handlers, this process only asks. */
  constructor(
    private readonly replicas: Replicas,
    private readonly timeoutMs: number,
    private readonly options: GroupOptions<FleetTopics> = {},
  ) {}

  get tenants(): string[] {
    return [...this.groups.keys()];
  }

  join(tenantId: string): ReplicaGroup<FleetTopics> {
    const tenant = tenantId.toLowerCase();
    if (!this.groups.has(tenant))
      this.groups.set(tenant, this.replicas.join(`tenant-${tenant}`, this.options));
    return this.groups.get(tenant)!;
  }

  async leave(): Promise<void> {
    await Promise.all([...this.groups.values()].map((group) => group.leave()));
  }

  async status(
    dataflows: readonly DataflowId[],
  ): Promise<FleetStatus & Pick<Answers<'status'>, 'unanswered'>> {
    const { answers, unanswered } = await this.ask(dataflows, 'status', dataflows.map(dataflowKey));
    const status = fleetStatusOf(answers, this.lastReports);
    for (const entry of answers) this.lastReports.set(entry.replica.id, entry);
    const listed = new Set(status.replicas.map(({ id }) => id));
    this.lastReports = new Map([...this.lastReports].filter(([id]) => listed.has(id)));
    return { ...status, unanswered };
  }

  /** Undefined if no replica runs the pipeline. */
  async nodes(address: PipelineAddress): Promise<NodeTreeReport | undefined> {
    const trees = (await this.ask([address], 'nodes', pipelineKey(address))).answers.map(
      ({ answer }) => answer,
    );
    if (trees.length === 0) return undefined;
    return {
      triggers: totalOfNodes(trees.map(({ triggers }) => triggers)),
      nodes: totalOfNodes(trees.map(({ nodes }) => nodes)),
    };
  }

  /** Those that are under way, and then the others, newest first. */
  async runs(address: PipelineAddress): Promise<(RunReport & From)[]> {
    const { answers } = await this.ask([address], 'runs', pipelineKey(address));
    const rank = ({ outcome, startedAt }: RunReport): string => `${+(outcome === 'unfinished')} ${startedAt}`;
    return newest(answers, rank);
  }

  /** Newest first. */
  async errors(address: PipelineAddress): Promise<(PastError & From)[]> {
    const { answers } = await this.ask([address], 'errors', pipelineKey(address));
    return newest(answers, ({ time }) => time);
  }

  /** @param query A business key or a trace id. */
  async search(dataflows: readonly DataflowId[], query: string): Promise<Found> {
    const { answers } = await this.ask(dataflows, 'search', { dataflows: dataflows.map(dataflowKey), query });
    const runs = answers
      .flatMap(({ replica, answer }) => answer.runs.map((run) => ({ ...run, replica: replica.id })))
      .sort((a, b) => a.startedAt.localeCompare(b.startedAt));
    const cut = runs.splice(0, runs.length - MOST_FOUND).length;
    return {
      runs,
      omitted: answers.reduce((sum, { answer }) => sum + answer.omitted, cut),
      since: answers
        .map(({ answer }) => answer.since)
        .sort()
        .at(-1),
      answered: answers.map(({ replica }) => replica),
    };
  }

  /** A replica that is in several of the tenants' groups answers in each, and is counted once. */
  async ask<Topic extends keyof FleetTopics>(
    tenants: readonly { readonly tenantId: string }[],
    topic: Topic,
    body: Parameters<FleetTopics[Topic]>[0],
    timeoutMs = this.timeoutMs,
  ): Promise<Answers<Topic>> {
    const groups = new Set(tenants.map(({ tenantId }) => this.join(tenantId)));
    const polls = await Promise.all(
      [...groups].map((group) => group.askAll(topic, body as never, timeoutMs)),
    );
    const answers = polls.flatMap((poll) => poll.answers).filter(({ answer }) => answer !== null);
    const counts = polls.map(({ unanswered, failures }) => (unanswered ?? NaN) + failures.length);
    const unanswered = Math.max(0, ...counts);
    return {
      answers: [
        ...new Map(answers.map((entry) => [entry.replica.id, entry])).values(),
      ] as Answers<Topic>['answers'],
      unanswered: Number.isNaN(unanswered) ? undefined : unanswered,
    };
  }
}

function newest<Item>(
  answers: readonly { readonly replica: Replica; readonly answer: readonly Item[] }[],
  rank: (item: Item) => string,
): (Item & From)[] {
  return answers
    .flatMap(({ replica, answer }) => answer.map((item) => ({ ...item, replica: replica.id })))
    .sort((a, b) => rank(b).localeCompare(rank(a)))
    .slice(0, MOST_LISTED);
}
