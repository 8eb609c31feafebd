import { describeFailure, secrets } from '@dataflow-host/dataflow';
import { type DebugPoint, Severity } from '@dataflow-host/octomesh';
import {
  type DataContext,
  fromPlain,
  type Intent,
  type Json,
  JsonObject,
  type NodeInfo,
  type Round,
  type RunDebugger,
} from '@dataflow-host/pipeline';
import { Snapshots } from './snapshots';

/** The pipeline's top-level nodes are recorded beyond this too. */
const MOST_VISITS = 1000;

/** The run, a round of a loop, or one visit to a node. */
interface Visit {
  readonly id: string;
  readonly path: string;
  readonly position: number;
  readonly depth: number;
  readonly node?: NodeInfo;
  readonly input?: Json;
  /** Stays unset after a failure. */
  output?: Json;
  intent?: Intent;
  children: number;
  readonly messages: { severity: Severity; message: string; dateTime: string; exceptionMessage?: string }[];
}

/** Records a run as the tree that Studio's debugger shows. */
export class DebugRecorder implements RunDebugger {
  private readonly visits: Visit[] = [];
  /** For each context, what is under way in it, from the outside in. Undefined stands for what is not recorded. */
  private readonly open = new WeakMap<DataContext, (Visit | undefined)[]>();
  private root?: Visit;
  private current?: Visit;
  /** The round that is starting right now, and that the next new context belongs to. */
  private starting?: { readonly loop: Visit | undefined; readonly index: number };
  private omitted = 0;

  enter(node: NodeInfo, context: DataContext): (error?: unknown) => void {
    const open = this.open.get(context) ?? this.beginContext(context);
    const parent = open.at(-1);
    const position = parent ? parent.children++ : 0;
    const visit = this.add(parent, `${position}:${node.type}`, node.type, position, context, node);
    open.push((this.current = visit));
    return (error) => {
      open.pop();
      const output = error ? undefined : context.view();
      if (visit) visit.output = output;
      if (visit && error) addError(visit, error);
      if (open.length === 1 && open[0]) open[0].output = output;
    };
  }

  rounds(round: Round): Round {
    const loop = this.current;
    return (index) => {
      this.starting = { loop, index };
      return round(index);
    };
  }

  withheld(intent: Intent): void {
    if (this.current) this.current.intent = intent;
  }

  logged(level: keyof typeof Severity, message: string): void {
    if (this.current) addMessage(this.current, Severity[level], secrets.mask(message));
  }

  /** Outer points come first, and so get their documents before the run's limit is reached. */
  points(failure: unknown): DebugPoint[] {
    const root = this.root ?? this.beginRun();
    if (failure) {
      root.output = undefined;
      addError(root, failure);
    }
    if (this.omitted > 0)
      addMessage(
        root,
        Severity.Warning,
        `${this.omitted} further steps are not shown. The limit is ${MOST_VISITS}.`,
      );
    const snapshots = new Snapshots();
    return this.visits.sort((a, b) => a.depth - b.depth).map((visit) => pointOf(visit, snapshots));
  }

  private beginRun(input?: Json): Visit {
    const path = 'PipelineExecution';
    this.root = { id: `0:${path}`, path, position: 0, depth: 0, input, children: 0, messages: [] };
    this.visits.push(this.root);
    return this.root;
  }

  private beginContext(context: DataContext): (Visit | undefined)[] {
    // A plugin may run its inner nodes in a new context without `runRounds`.
    const { loop, index } = this.starting ?? {
      loop: this.current,
      index: this.current ? this.current.children++ : 0,
    };
    this.starting = undefined;
    const label = `[${index}]`;
    const open = [this.root ? this.add(loop, label, label, index, context) : this.beginRun(context.root)];
    this.open.set(context, open);
    return open;
  }

  private add(
    parent: Visit | undefined,
    step: string,
    label: string,
    position: number,
    context: DataContext,
    node?: NodeInfo,
  ): Visit | undefined {
    if (!parent || (parent !== this.root && this.visits.length >= MOST_VISITS)) return void this.omitted++;
    const [id, path] = [`${parent.id}/${step}`, `${parent.path}/${label}`];
    const visit = {
      id,
      path,
      position,
      depth: parent.depth + 1,
      node,
      input: context.view(),
      children: 0,
      messages: [],
    };
    this.visits.push(visit);
    return visit;
  }
}

function addMessage(visit: Visit, severity: Severity, message: string, exceptionMessage?: string): void {
  visit.messages.push({ severity, message, exceptionMessage, dateTime: new Date().toISOString() });
}

function addError(visit: Visit, error: unknown): void {
  const message = describeFailure(error);
  addMessage(visit, Severity.Error, message, message);
}

function pointOf(
  { id: nodeId, path: nodePath, node, intent, ...visit }: Visit,
  snapshots: Snapshots,
): DebugPoint {
  const redactedPaths: string[] = [];
  const show = (name: string, document: Json | undefined): string | undefined => {
    if (document === undefined) return undefined;
    const { text, redacted } = snapshots.of(document);
    for (const path of redacted) redactedPaths.push(`$.${name}${path}`);
    return text;
  };
  return {
    nodeId,
    nodePath,
    sequenceNumber: visit.position,
    description: node?.description,
    input: show('input', visit.input),
    output: show('output', visit.output),
    messages: visit.messages.map((message) => ({ ...message, nodeId, nodePath })),
    dryRunIntent: show('dryRunIntent', intent && documentOf(intent)),
    dryRunNodeTypeName: intent && node?.type,
    redactedPaths,
  };
}

function documentOf(intent: Intent): Json {
  return JsonObject.fromEntries(
    Object.entries(intent).flatMap(([key, value]) =>
      value === undefined ? [] : [[key, typeof value === 'number' ? fromPlain(value) : value] as const],
    ),
  );
}
