import { Module } from '@nestjs/common';
import { FromMqttNode } from './from-mqtt.node';
import { MqttConnector } from './mqtt.connector';
import { ToMqttNode } from './to-mqtt.node';

@Module({ providers: [MqttConnector, FromMqttNode, ToMqttNode] })
export class MqttNodesModule {}
