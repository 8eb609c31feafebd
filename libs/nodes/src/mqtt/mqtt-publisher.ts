import { codeOf, messageOf } from '@dataflow-host/common';
import { DataError } from '@dataflow-host/pipeline';
import type { IClientPublishOptions } from 'mqtt';
import { untilAborted } from '../connector';
import type { ConnectedClient } from './mqtt-client';

const MOST_UNANSWERED = 1000;
/** A broker of MQTT 3.1.1 does not tell its limit, and Mosquitto hangs up at the 21st open QoS 2 exchange. */
const MOST_OPEN_EXCHANGES = 10;
const LARGEST_PACKET_BYTES = 268_435_455;
/** What a PUBLISH packet takes beside its topic and payload. */
const HEADER_BYTES = 10;
const NOT_AUTHORIZED = 0x87;
/** Reason codes for a topic or a payload that the broker does not take. */
const BAD_MESSAGE = [0x90, 0x95, 0x99];

export interface Message {
  readonly topic: string;
  readonly payload: string;
  /** Called when the broker has answered, with its objection to this one message if it has any. */
  settle(objection?: DataError): void;
}

export interface Delivery extends Required<Pick<IClientPublishOptions, 'qos' | 'retain'>> {
  /** The topics come from the data, so one that is forbidden is the data's fault and no outage. */
  readonly hasTopicsFromData: boolean;
}

/** Publishes for all nodes of one configuration, with no more messages unanswered than the broker allows. */
export class MqttPublisher {
  private readonly receiveMaximum?: number;
  private unanswered = 0;
  private readonly onAnswer: (() => void)[] = [];

  /** @param lost Aborts when the connection ends. */
  constructor(
    readonly connected: ConnectedClient,
    private readonly lost: AbortSignal,
  ) {
    this.receiveMaximum = connected.connack.properties?.receiveMaximum;
  }

  /** Sends the messages in order, and resolves when each is settled. */
  publish(messages: readonly Message[], delivery: Delivery, signal: AbortSignal): Promise<void> {
    const { maximumQoS = 2, retainAvailable = true } = this.connected.connack.properties ?? {};
    if (delivery.qos > maximumQoS) throw new Error(`The MQTT broker takes no QoS above ${maximumQoS}`);
    if (delivery.retain && !retainAvailable) throw new Error('The MQTT broker retains no messages');
    return untilAborted(untilAborted(this.sendAll(messages, delivery, signal), this.lost), signal);
  }

  private async sendAll(
    messages: readonly Message[],
    delivery: Delivery,
    signal: AbortSignal,
  ): Promise<void> {
    const { receiveMaximum = delivery.qos === 2 ? MOST_OPEN_EXCHANGES : Infinity } = this;
    const limit = Math.min(receiveMaximum, MOST_UNANSWERED);
    const answers: Promise<void>[] = [];
    let outage: Error | undefined;
    for (const message of messages) {
      while (this.unanswered >= limit) await new Promise<void>((resolve) => this.onAnswer.push(resolve));
      if (outage || signal.aborted) break;
      this.unanswered++;
      const answer = this.send(message, delivery).catch((error: Error) => void (outage ??= error));
      answers.push(answer.then(() => this.release()));
    }
    await Promise.all(answers);
    if (outage) throw outage;
  }

  private async send(message: Message, { qos, retain, hasTopicsFromData }: Delivery): Promise<void> {
    const { client, connack } = this.connected;
    const { topic, payload } = message;
    const largest = connack.properties?.maximumPacketSize ?? LARGEST_PACKET_BYTES;
    if (Buffer.byteLength(topic) + Buffer.byteLength(payload) + HEADER_BYTES > largest) {
      return message.settle(
        new DataError('RECORD_TOO_LARGE', `The MQTT broker takes no message of over ${largest} bytes`),
      );
    }
    try {
      await client.publishAsync(topic, payload, { qos, retain });
      message.settle();
    } catch (cause) {
      const code = codeOf(cause);
      if (typeof code !== 'number') throw this.lost.aborted ? (this.lost.reason as Error) : (cause as Error);
      const reason = `The MQTT broker refuses the message to '${topic}': ${messageOf(cause)}`;
      if (!BAD_MESSAGE.includes(code) && !(code === NOT_AUTHORIZED && hasTopicsFromData))
        throw new Error(reason, { cause });
      message.settle(new DataError('MESSAGE_REFUSED', reason));
    }
  }

  private release(): void {
    this.unanswered--;
    for (const resume of this.onAnswer.splice(0)) resume();
  }
}
