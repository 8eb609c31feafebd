import { hash } from 'node:crypto';
import type { Source, Trigger } from '@dataflow-host/dataflow';
import { NodeOptions, type NodeScope, Option, PipelineNode, types } from '@dataflow-host/pipeline';
import { ArrayNotEmpty, Max, Min } from 'class-validator';
import { recordSource } from '../connector';
import { checkAtLoad } from '../shared/check-at-load';
import { optionalText } from '../values';
import { MqttReader } from './mqtt-reader';
import { checkTls, MQTT_CONFIGURATION, MqttConfiguration } from './mqtt.configuration';
import { disjointFilters, topicFilters } from './topics';

class FromMqttOptions extends NodeOptions {
  @Option(types.text, MQTT_CONFIGURATION, { required: true })
  configuration!: string;

  @Option(
    topicFilters,
    'A topic filter, or a list of them. `+` stands for one level and `#` for all the rest.',
    {
      required: true,
    },
  )
  @ArrayNotEmpty()
  topic!: string[];

  @Option(types.integer, 'With 1 the broker keeps a message until its run is confirmed. With 0 it does not.')
  @Min(0)
  @Max(2)
  qos = 1;

  @Option(optionalText, "Names the session on the broker. The default is made from the pipeline's ids.")
  clientId?: string;

  @Option(types.integer, 'The most messages in one run.')
  @Min(1)
  @Max(10_000)
  batchSize = 1000;
}

@PipelineNode({
  type: 'FromMqtt@1',
  kind: 'trigger',
  summary:
    'Subscribes to MQTT topics, and runs the pipeline on each batch of messages. ' +
    'The document is `{records: [{topic, payload, time}]}`. A message is acknowledged when its run is confirmed.',
  options: FromMqttOptions,
  hostOnly: true,
  countsRecords: true,
})
export class FromMqttNode implements Trigger<FromMqttOptions> {
  compile(options: FromMqttOptions, scope: NodeScope<FromMqttOptions>): Source {
    const { topic, qos, clientId, batchSize } = options;
    const configuration = scope.configuration(options.configuration, MqttConfiguration);
    checkAtLoad(() => checkTls(configuration()));
    if (qos === 2) scope.warn('A run can be repeated after a crash, so this subscribes with QoS 1', 'qos');
    if (clientId) scope.claim({ subject: `The MQTT client id '${clientId}' on '${options.configuration}'` });
    return recordSource(
      scope.node,
      new MqttReader({
        topics: disjointFilters(topic),
        qos: qos === 0 ? 0 : 1,
        clientId: clientId ?? defaultClientId(scope),
        batchSize,
        configuration,
        resolvePath: (path) => scope.resolvePath(path),
      }),
    );
  }
}

/**
 * The same on every replica, after every restart, and when the topics change or another kind of trigger is
 * added. Any broker takes 23 letters and digits.
 */
function defaultClientId({ tenantId, hosting, pipelineName, node }: NodeScope<FromMqttOptions>): string {
  const position = Number(node.id.split(' ')[1]);
  const rank = hosting?.triggerTypes.slice(0, position).filter((type) => type === node.type).length;
  const identity = [tenantId, hosting?.dataflowRtId, hosting?.pipelineRtId ?? pipelineName, rank ?? position];
  return `dataflow${hash('sha256', JSON.stringify(identity).toLowerCase()).slice(0, 15)}`;
}
