// The ceiling: the least that a Node.js program can do to move the same messages with the same guarantees.
// It writes each tick's frames at once, acknowledges in batches and builds envelopes from templates. Events are
// persistent and confirmed. Requests and replies are neither, since the reply itself is the confirmation.
import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import { type Channel, connect, type ConsumeMessage } from 'amqplib';
import { commandExchange, CONTRACTS, DATA_FLOW, eventQueue, TENANT } from '../../interop/names';

interface Plan {
  value: string;
  inFlight: number;
  batch: number;
}

const [url, pipeline] = process.argv.slice(2) as [string, string];
const [EVENTS, COMMANDS, REPLIES] = [eventQueue(pipeline), commandExchange(pipeline), `bare-${randomUUID()}`];
const contentType = 'application/vnd.masstransit+json';
const PREFETCH = 512;
const TEMPORARY = { durable: false, autoDelete: true };

const envelope = (type: string, message: string, head = '') =>
  Buffer.from(
    `{${head}"messageId":"${randomUUID()}","messageType":["${CONTRACTS}${type}"],"message":${message}}`,
  );

const pipelineData = (data: unknown, now: string) =>
  `{"tenantId":"${TENANT}","dataFlowRtId":"${DATA_FLOW}",` +
  `"pipelineRtEntityId":{"ckTypeId":"System.Communication/Pipeline","rtId":"${pipeline}"},` +
  `"value":${JSON.stringify(JSON.stringify(data))},"transactionStartedDateTime":"${now}"}`;

const read = ({ content }: ConsumeMessage) => JSON.parse(content.toString());

async function open() {
  const model = await connect(url, { noDelay: true, writableHighWaterMark: 1 << 20 });
  const socket = (model.connection as any).stream;
  const write = socket.write.bind(socket);
  socket.write = (chunk: Buffer) => {
    if (!socket.writableCorked) {
      socket.cork();
      process.nextTick(() => socket.uncork());
    }
    return write(chunk);
  };
  return { plain: await model.createChannel(), confirming: await model.createConfirmChannel() };
}

async function declare(channel: Channel, name: string, exchange: object, queue: object): Promise<void> {
  await channel.assertExchange(name, 'fanout', exchange);
  await channel.assertQueue(name, queue);
  await channel.bindQueue(name, name, '');
}

const channels = open();
let handled = 0;
let onReply: ((reply: any) => void) | undefined;

function runPipeline(value: string): object {
  const data = JSON.parse(value);
  data.handled = true;
  handled++;
  return data;
}

const operations: Record<string, (plan: Plan) => Promise<unknown>> = {
  handled: async () => handled,

  async listen() {
    const { plain } = await channels;
    let newest: ConsumeMessage | undefined;
    const acknowledge = (message: ConsumeMessage) => {
      if (!newest) {
        setTimeout(() => {
          plain.ack(newest!, true);
          newest = undefined;
        }, 2);
      }
      newest = message;
    };
    await plain.prefetch(PREFETCH);
    await declare(plain, EVENTS, { durable: true }, { durable: true });
    await declare(plain, COMMANDS, TEMPORARY, { durable: true, autoDelete: true });
    await plain.consume(EVENTS, (message) => {
      runPipeline(read(message!).message.value);
      acknowledge(message!);
    });
    await plain.consume(COMMANDS, (message) => {
      const { requestId, responseAddress, message: request } = read(message!);
      const response = `{"success":true,"result":${JSON.stringify(JSON.stringify(runPipeline(request.value)))}}`;
      const body = envelope('PipelineDataCommandResponse', response, `"requestId":"${requestId}",`);
      plain.publish(responseAddress.slice('exchange:'.length, responseAddress.indexOf('?')), '', body, {
        contentType,
      });
      acknowledge(message!);
    });
  },

  // Like the host, it does not wait for one event's confirm before it sends the next.
  async event({ value, batch }) {
    const { confirming } = await channels;
    const [data, now] = [JSON.parse(value), new Date().toISOString()];
    for (let sent = 1; sent <= batch; sent++) {
      const body = envelope('PipelineDataReceived', pipelineData(data, now));
      confirming.publish(EVENTS, '', body, { contentType, persistent: true });
      // Lets the broker work on what is ready.
      if (sent % 64 === 0 || body.length > 65_536) await new Promise(setImmediate);
    }
    await confirming.waitForConfirms();
    return 0;
  },

  async command({ value, inFlight, batch }) {
    const { plain } = await channels;
    if (!onReply) {
      await declare(plain, REPLIES, TEMPORARY, { durable: false, exclusive: true });
      await plain.consume(REPLIES, (message) => onReply!(read(message!)), { noAck: true });
    }
    const [data, now] = [JSON.parse(value), new Date().toISOString()];
    const waiting = new Set<string>();
    let [sent, good] = [0, 0];
    const send = () => {
      const requestId = randomUUID();
      const head = `"requestId":"${requestId}","responseAddress":"exchange:${REPLIES}?temporary=true",`;
      const body = envelope('PipelineDataCommandRequest', pipelineData(data, now), head);
      plain.publish(COMMANDS, '', body, { contentType, expiration: '30000' });
      waiting.add(requestId);
      sent++;
    };
    return new Promise((resolve) => {
      onReply = ({ requestId, message }) => {
        if (waiting.delete(requestId) && JSON.parse(message.result).handled) good++;
        if (sent < batch) send();
        else if (waiting.size === 0) resolve(good);
      };
      while (sent < inFlight) send();
    });
  },
};

createInterface(process.stdin).on('line', async (line) => {
  const { id, op, args } = JSON.parse(line);
  console.log(JSON.stringify({ id, result: await operations[op]!(args) }));
});
