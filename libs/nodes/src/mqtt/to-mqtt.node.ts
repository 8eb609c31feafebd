import { HandBackError } from '@dataflow-host/common';
import {
  type DataContext,
  DataError,
  type Json,
  JsonArray,
  type NodeScope,
  Option,
  Path,
  PipelineNode,
  type Step,
  stringifyJson,
  TargetPath,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { Max, Min } from 'class-validator';
import { type Connection, inOrder, type PendingRecord, recordSink } from '../connector';
import { RecordContext } from '../records/record-batch';
import { DEFAULT_RECORDS_PATH, RecordOptions } from '../records/record.options';
import { checkAtLoad } from '../shared/check-at-load';
import type { Delivery, Message, MqttPublisher } from './mqtt-publisher';
import { checkTls, MQTT_CONFIGURATION } from './mqtt.configuration';
import { MqttConnector } from './mqtt.connector';
import { topicName, topicOf } from './topics';

class ToMqttOptions extends RecordOptions {
  @Option(types.text, MQTT_CONFIGURATION, { required: true })
  configuration!: string;

  @Option(topicName, 'The topic of every message.')
  topic?: string;

  @Option(types.path, 'Where each record has its topic. For a single value, where the document has it.')
  topicPath?: Path;

  @Option(types.path, 'The part of each record that is sent. Text is sent as it is, and all else as JSON.')
  payloadPath: Path = Path.root;

  @Option(types.integer, 'With 1 or 2 the node waits until the broker has the message. With 0 it does not.')
  @Min(0)
  @Max(2)
  qos = 1;

  @Option(types.boolean, 'The broker keeps the last message of the topic for those who subscribe later.')
  retain = false;
}

@PipelineNode({
  type: 'ToMqtt@1',
  summary:
    'Publishes one MQTT message for each record of the array at `path`, or one for any other value there. ' +
    'Without `path` and without `$.records` it publishes the document. During an outage the node waits.',
  options: ToMqttOptions,
  hostOnly: true,
  countsRecords: true,
  isSink: true,
})
export class ToMqttNode implements Transformation<ToMqttOptions> {
  constructor(private readonly connector: MqttConnector) {}

  compile(options: ToMqttOptions, scope: NodeScope<ToMqttOptions>): Step {
    const { topic, topicPath, path } = options;
    if (!topic === !topicPath) throw new Error("Set either 'topic' or 'topicPath'");
    const connection = this.connector.named(options.configuration, scope);
    checkAtLoad(() => checkTls(connection.configuration()));
    const { qos, retain } = options;
    const delivery = { qos: qos as Delivery['qos'], retain, hasTopicsFromData: !topic };

    const publishRecords = recordSink(
      options,
      scope.node,
      connection,
      (publisher, records, signal) =>
        publisher.publish(
          records.flatMap((record) => messageFor(record, options) ?? []),
          delivery,
          signal,
        ),
      { topic: topic ?? topicPath!.text },
    );
    const publishValue = valueStep(options, scope, connection, delivery);
    return inOrder((context) => {
      const isBatch = !(context instanceof RecordContext) && context.read(path) instanceof JsonArray;
      return isBatch ? publishRecords(context) : publishValue(context);
    });
  }
}

function messageFor(record: PendingRecord, options: ToMqttOptions): Message | undefined {
  const { topic, topicPath, payloadPath } = options;
  try {
    return {
      topic: topic ?? topicOf(topicPath!.first(record.value)),
      payload: payloadOf(payloadPath.first(record.value), payloadPath),
      settle: (objection) =>
        objection ? record.reject(objection.code, objection.message) : record.confirm(),
    };
  } catch (error) {
    if (!(error instanceof DataError)) throw error;
    record.reject(error.code, error.message);
  }
}

/** One message, whose failure fails the node. */
function valueStep(
  { topic, topicPath, path: written, payloadPath }: ToMqttOptions,
  { node }: NodeScope<ToMqttOptions>,
  connection: Connection<unknown, MqttPublisher>,
  delivery: Delivery,
): Step {
  const path = written === DEFAULT_RECORDS_PATH ? TargetPath.root : written;
  const publish = async (context: DataContext): Promise<void> => {
    const { run } = context;
    const value = context.read(path);
    let objection: DataError | undefined;
    const message: Message = {
      topic: topic ?? topicOf(context.read(topicPath!)),
      payload:
        value === undefined ? payloadOf(value, path) : payloadOf(payloadPath.first(value), payloadPath),
      settle: (refusal) => (objection = refusal),
    };
    if (run.isDryRun) return run.wouldHave({ topic: message.topic, payload: message.payload });
    await connection.use(run, (publisher) => publisher.publish([message], delivery, run.signal));
    if (objection) throw objection;
  };
  return async (context) => {
    try {
      await publish(context);
      node.counts.output++;
    } catch (error) {
      // An interrupted node runs again and is counted then.
      if (error instanceof HandBackError) node.counts.input--;
      else node.counts.error++;
      throw error;
    } finally {
      node.counts.input++;
    }
  };
}

function payloadOf(value: Json | undefined, path: Path): string {
  if (value === undefined)
    throw new DataError('VALUE_NOT_SET', `There is nothing to publish at '${path.text}'`);
  return typeof value === 'string' ? value : stringifyJson(value);
}
