// A record source and a record sink for a gateway that speaks lines over TCP.
// It sends "<id> <json>", takes "ack <id>" for all up to that line, and takes records as lines of JSON.
import { once } from 'node:events';
import { connect } from 'node:net';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import {
  Connector,
  NodeOptions,
  Option,
  parseJson,
  PipelineNode,
  RecordOptions,
  recordSink,
  recordSource,
  stringifyJson,
  types,
} from 'dataflow-host';

class Gateway {}
Option(types.text, 'Its name or address.', { required: true })(Gateway.prototype, 'host');
Option(types.integer, 'Its port.', { required: true })(Gateway.prototype, 'port');

class FromGatewayOptions extends NodeOptions {}
class ToGatewayOptions extends RecordOptions {}
for (const { prototype } of [FromGatewayOptions, ToGatewayOptions])
  Option(types.text, "The gateway's configuration.", { required: true })(prototype, 'configuration');

async function open({ host, port }, { lost }) {
  const socket = connect(port, host).on('error', lost);
  await once(socket, 'connect');
  return socket.on('close', () => lost(new Error('The gateway closed the connection')));
}

class GatewayConnector extends Connector {
  connect = open;
  close = (socket) => socket.end();
}

export class ToGatewayNode {
  connector = new GatewayConnector(Gateway);

  compile(options, scope) {
    const connection = this.connector.named(options.configuration, scope);
    return recordSink(options, scope.node, connection, (socket, records) => {
      const lines = records.map(({ value }) => `${stringifyJson(value)}\n`);
      return promisify(socket.write).call(socket, lines.join(''));
    });
  }
}

async function read(socket, feed) {
  for await (const line of createInterface(socket)) {
    const [, id, text] = /^(\S*) ?(.*)/s.exec(line);
    try {
      await feed.add(parseJson(text), id, text.length);
    } catch (error) {
      await feed.reject(text, error, id);
    }
  }
}

export class FromGatewayNode {
  compile(options, scope) {
    const gateway = scope.configuration(options.configuration, Gateway);
    return recordSource(scope.node, {
      async connect(feed) {
        const socket = await open(gateway(), feed);
        read(socket, feed).catch(feed.lost);
        return socket;
      },
      acknowledge: (socket, ids) => socket.write(`ack ${ids.at(-1)}\n`),
      close: (socket) => socket.end(),
    });
  }
}

PipelineNode({
  type: 'ToGateway@1',
  summary: 'Writes records to a gateway.',
  options: ToGatewayOptions,
  hostOnly: true,
  countsRecords: true,
  isSink: true,
})(ToGatewayNode);
PipelineNode({
  type: 'FromGateway@1',
  kind: 'trigger',
  summary: 'Reads records from a gateway.',
  options: FromGatewayOptions,
  hostOnly: true,
  countsRecords: true,
})(FromGatewayNode);
