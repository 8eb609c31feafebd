import { didYouMean, type Place, type Problems } from '@dataflow-host/pipeline';
import {
  type DataflowDefinition,
  EVENT_TRIGGER,
  listens,
  type PipelineDefinition,
  TICK_TRIGGER,
} from './dataflow-definition';
import { cyclesAmong, type Edge, edgesOf } from './dataflow-graph';

/**
 * Checks what no single pipeline shows: ids, targets, cycles, routes and ports.
 * @param isRunning Such a pipeline keeps a route or a port that another wants too.
 */
export function checkDataflows(
  dataflows: readonly DataflowDefinition[],
  problems: Problems,
  isRunning: (pipeline: PipelineDefinition) => boolean = () => false,
): void {
  const register = idRegister(problems);
  for (const dataflow of dataflows) {
    if (dataflow.rtId) register(`The DataFlow id ${dataflow.rtId}`, dataflow.tenantId, dataflow);
    for (const pipeline of dataflow.pipelines) {
      // An event queue is named by tenant and pipeline alone, so two DataFlows cannot share an id either.
      register(`The pipeline id ${pipeline.address.pipelineRtId}`, dataflow.tenantId, pipeline);
      checkPipeline(dataflow, pipeline, problems);
    }
    checkNames(dataflow, problems);
    const edges = edgesOf(dataflow);
    for (const edge of edges) checkEdge(edge, problems);
    checkCycles(edges, problems);
  }
  const pipelines = dataflows.flatMap(({ pipelines }) => pipelines);
  checkClaims(
    pipelines.sort((a, b) => +isRunning(b) - +isRunning(a)),
    problems,
  );
}

/** Without a broker, nothing reaches a pipeline that does not run here. */
export function checkSelfContained(dataflows: readonly DataflowDefinition[], problems: Problems): void {
  for (const { from, to, place } of dataflows.flatMap(edgesOf)) {
    if (from.placement !== 'here' || to.placement === 'here') continue;
    const state = to.placement === 'disabled' ? 'is disabled' : 'runs elsewhere';
    problems.error(
      place,
      `${from.name} sends to ${to.name}, which ${state}. That needs a broker: set --broker.`,
    );
  }
}

function idRegister(problems: Problems) {
  const owners = new Map<string, DataflowDefinition | PipelineDefinition>();
  return (subject: string, tenantId: string, owner: DataflowDefinition | PipelineDefinition): void => {
    const key = `${tenantId.toLowerCase()} ${subject}`;
    const first = owners.get(key);
    if (!first) owners.set(key, owner);
    else problems.error(owner.place, duplicate(subject, first));
  };
}

function checkClaims(pipelines: readonly PipelineDefinition[], problems: Problems): void {
  const owners = new Map<string, { address?: string; name: string; place: Place }[]>();
  for (const { name, claims } of pipelines) {
    for (const { subject, address, place } of claims) {
      const earlier = owners.get(subject) ?? [];
      const rival = earlier.find((owner) => !address || !owner.address || owner.address === address);
      if (rival) problems.error(place, duplicate(subject, rival));
      else owners.set(subject, [...earlier, { address, name, place }]);
    }
  }
}

function duplicate(subject: string, { name, place }: { name: string; place: Place }): string {
  return `${subject} is a duplicate: ${name} has it at ${place.file}:${place.line}`;
}

function checkNames({ pipelines }: DataflowDefinition, problems: Problems): void {
  const names = new Set<string>();
  for (const { name, place } of pipelines) {
    if (names.has(name.toLowerCase()))
      problems.add(
        'warning',
        place,
        `Another pipeline is named ${name} too, so only its rtId can refer to either`,
      );
    names.add(name.toLowerCase());
  }
}

function checkPipeline(dataflow: DataflowDefinition, pipeline: PipelineDefinition, problems: Problems): void {
  const { name, placement, links, place } = pipeline;
  if (placement !== 'here') return;
  if (pipeline.triggerTypes?.length === 0)
    problems.add('warning', place, `${name} has no trigger, so it never runs`);
  else if (pipeline.schedules.length > 0 && !pipeline.triggerTypes?.includes(TICK_TRIGGER)) {
    problems.add('warning', place, `${name} has a cron trigger, which needs ${TICK_TRIGGER} to fire`);
  }
  const eventSetting = pipeline.orderBy ? 'orderBy' : pipeline.redelivery?.length && 'redelivery';
  if (eventSetting && (!listens(pipeline) || pipeline.events === 'none')) {
    const message = `'${eventSetting}' has no effect, since it applies to the events of ${EVENT_TRIGGER} and ${name} takes none`;
    problems.add('warning', place, message);
  }
  const ids = dataflow.pipelines.map(({ address }) => address.pipelineRtId);
  for (const { targetRtId, place } of links) {
    if (!targetRtId || ids.includes(targetRtId)) continue;
    const hint = didYouMean(targetRtId, ids) || ' If it runs elsewhere, list it without a definition.';
    problems.error(place, `The DataFlow has no pipeline ${targetRtId}.${hint}`);
  }
}

function checkEdge({ kind, to, place }: Edge, problems: Problems): void {
  const role = kind === 'error' ? 'The error pipeline' : 'The target';
  if (!listens(to)) problems.error(place, `${role} ${to.name} has no ${EVENT_TRIGGER} trigger`);
  else if (to.events === 'none' && kind !== 'command')
    problems.error(place, `${role} ${to.name} takes no events ('events: none')`);
  else if (to.placement === 'disabled') problems.add('warning', place, `${role} ${to.name} is disabled`);
}

function checkCycles(edges: readonly Edge[], problems: Problems): void {
  const describe = (cycle: Edge[]): string =>
    [cycle[0]!.from, ...cycle.map(({ to }) => to)].map(({ name }) => name).join(' → ');
  const storms = cyclesAmong(
    edges.filter(({ kind, isUnconditional }) => kind === 'broadcast' && isUnconditional),
  );
  for (const cycle of storms) {
    problems.error(
      cycle.at(-1)!.place,
      `These pipelines would broadcast to each other without end: ${describe(cycle)}. Give one a target or a condition.`,
    );
  }
  if (storms.length > 0) return;
  for (const cycle of cyclesAmong(edges)) {
    problems.add(
      'warning',
      cycle.at(-1)!.place,
      `These pipelines form a cycle: ${describe(cycle)}. A message that keeps circling fails at the hop limit.`,
    );
  }
}
