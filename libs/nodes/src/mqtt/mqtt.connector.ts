import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { type ClientLife, Connector } from '../connector';
import { closeClient, connectClient } from './mqtt-client';
import { MqttPublisher } from './mqtt-publisher';
import { MqttConfiguration } from './mqtt.configuration';

const SLOW_AFTER_MS = 15_000;

/** For publishing, which needs no session. Each trigger has a connection of its own. */
@Injectable()
export class MqttConnector extends Connector<MqttConfiguration, MqttPublisher> {
  constructor() {
    super(MqttConfiguration, SLOW_AFTER_MS);
  }

  protected async connect(configuration: MqttConfiguration, life: ClientLife): Promise<MqttPublisher> {
    const clientId = `dataflow${randomBytes(7).toString('hex')}`;
    return new MqttPublisher(
      await connectClient(configuration, life, { clientId, clean: true }),
      life.signal,
    );
  }

  protected close({ connected }: MqttPublisher): Promise<void> {
    return closeClient(connected);
  }
}
