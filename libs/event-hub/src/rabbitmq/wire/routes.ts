import {
  destination,
  durableExchange,
  queueDestination,
  temporaryExchange,
} from '@dataflow-host/masstransit';
import type { PipelineAddress } from '../../contract/messages';
import { namesOf } from './names';

export type Routes = ReturnType<typeof routesOf>;
export type RoutesOf = (pipeline: PipelineAddress) => Routes;

/** A pipeline's names, and the ways to send to it. */
export function routesOf(instancePrefix: string, pipeline: PipelineAddress) {
  const names = namesOf(instancePrefix, pipeline);
  const topicExchange = durableExchange(names.topic, 'topic');
  const topic = {
    exchange: names.topic,
    routingKey: names.routingKey,
    topology: { exchanges: [topicExchange] },
    persistent: true,
  };
  return {
    names,
    topicExchange,
    tryTopic: destination({ ...topic, whenUnrouted: 'report' }),
    topic: destination({ ...topic, whenUnrouted: 'retry' }),
    eventQueue: queueDestination(names.events),
    commands: requestDestination(names.commands),
    execute: requestDestination(names.execute),
    ownErrors: queueDestination(`${names.own}_error`),
  };
}

/** A request is not worth a write to disk: its queue and its requester's both go with a broker restart. */
function requestDestination(exchange: string) {
  const topology = { exchanges: [temporaryExchange(exchange)] };
  return destination({ exchange, topology, whenUnrouted: 'retry', persistent: false });
}
