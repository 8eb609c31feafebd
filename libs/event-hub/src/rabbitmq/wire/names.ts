import { createHash } from 'node:crypto';
import type { PipelineAddress } from '../../contract/messages';
import { escapeName } from '../../contract/pipeline-key';

export type Names = ReturnType<typeof namesOf>;

/** What a pipeline's exchanges and queues are called. Those under `own` are ours; the others are OctoMesh's. */
export function namesOf(instancePrefix: string, pipeline: PipelineAddress) {
  const prefix = instancePrefix.toLowerCase();
  const tenant = pipeline.tenantId.toLowerCase();
  const flow = pipeline.dataFlowRtId.toLowerCase();
  const id = pipeline.pipelineRtId.toLowerCase();
  const own = `${prefix}-dataflow-host::${tenant}-${flow}-${id}`;
  return {
    topic: `${prefix}-octo::com::dataflow-${tenant}-${flow}`,
    routingKey: id,
    events: `${prefix}-octo::com::pipeline-data-event-${tenant}-${id}`,
    commands: `${prefix}-pipelinedatacommand-${tenant}-dataflow-${flow}-pipeline-${id}`,
    execute: `${prefix}-octo::com-controller::execute-pipeline-${tenant}-pipeline-${id}`,
    olderExecute: `${prefix}-octo::com-controller::execute-pipeline-${tenant}-data-flow-${flow}`,
    ticks: `${prefix}-octo::bot::pipeline-trigger-${tenant}-${id}`,
    own,
    replay: `${own}::replay`,
    /** An exchange that exists while the event queue is bound to the topic, which AMQP cannot tell otherwise. */
    boundMarker: `${own}::bound`,
    /** An exchange that exists while the pipeline has, or may have, events in the queues of `orderBy`. */
    orderedMarker: `${own}::ordered`,
    /** An exchange that exists while the pipeline is paused. */
    pausedMarker: `${own}::paused`,
    /** An exchange that exists once any pipeline of the tenant has been paused. */
    anyPausedMarker: `${prefix}-dataflow-host::${tenant}::pauses`,
  };
}

/** The queues of ordered events. With one partition, the event queue itself is that partition's. */
export function partitionsOf({ own, events }: Names, count: number) {
  return Array.from({ length: count }, (_, index) => {
    const name = `partition-${index + 1}-of-${count}`;
    return {
      name,
      queue: count === 1 ? events : `${own}::${name}`,
      waitingQueue: `${own}::${name}::waiting`,
    };
  });
}

export type PartitionNames = ReturnType<typeof partitionsOf>[number];

export function coordinationName({ own }: Names, kind: 'lease' | 'state', name: string): string {
  const escaped = escapeName(name);
  const short = escaped.length <= 64 ? escaped : createHash('sha256').update(name).digest('hex');
  return `${own}::${kind}-${short}`;
}
