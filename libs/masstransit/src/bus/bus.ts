import { TooLargeError } from '@dataflow-host/common';
import { BrokerConnection, type ConnectionOptions, type ConnectionState } from '../broker/broker-connection';
import { Publisher } from '../send/publisher';
import { formatAddress } from '../wire/address';
import { type Correlation, type Frame, type OutgoingMessage, writeEnvelope } from '../wire/envelope';

export interface BusOptions extends ConnectionOptions {
  /** Applies to what is sent and to what is received. The default is RabbitMQ 4's own, 16 MiB. */
  readonly maxMessageBytes?: number;
}

/**
 * The connections that a server and a client can share. There are two, because a broker under an alarm
 * stops reading from a connection that publishes: on a single one, the acks that would end the alarm could
 * not get through.
 */
export class Bus {
  readonly receiving: BrokerConnection;
  readonly sending: BrokerConnection;
  readonly publisher: Publisher;

  constructor(private readonly options: BusOptions) {
    this.receiving = new BrokerConnection(options, 'receiving');
    this.sending = new BrokerConnection(options, 'sending');
    this.publisher = new Publisher(this.sending);
  }

  get status(): { state: ConnectionState; reason?: string } {
    const { state, reason } = this.receiving.state === 'connected' ? this.sending : this.receiving;
    return { state, reason };
  }

  onChange(listener: () => void): void {
    this.receiving.on('change', listener);
    this.sending.on('change', listener);
  }

  addressOf(name: string, temporary: boolean): string {
    return formatAddress(this.options.urls[0] ?? 'amqp://localhost', name, temporary);
  }

  frame(message: OutgoingMessage, ids?: Correlation): Frame {
    const frame = writeEnvelope(message, ids);
    this.checkSize(frame.content);
    return frame;
  }

  checkSize({ length }: Buffer): void {
    const limit = this.options.maxMessageBytes ?? 16 * 2 ** 20;
    if (length > limit) throw new TooLargeError(length, limit);
  }

  async close(): Promise<void> {
    await Promise.all([this.publisher.close(), this.receiving.close()]);
  }
}
