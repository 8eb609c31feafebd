import { Module } from '@nestjs/common';
import { CollectionNodesModule } from './collections/collections.module';
import { ControlNodesModule } from './control/control.module';
import { DataNodesModule } from './data/data.module';
import { DiagnosticNodesModule } from './diagnostics/diagnostics.module';
import { FileNodesModule } from './files/files.module';
import { HttpNodesModule } from './http/http.module';
import { MessagingNodesModule } from './messaging/messaging.module';
import { MqttNodesModule } from './mqtt/mqtt.module';
import { NumberNodesModule } from './numbers/numbers.module';
import { PostgresNodesModule } from './postgres/postgres.module';
import { RecordNodesModule } from './records/records.module';
import { RepositoryNodesModule } from './repository/repository.module';
import { SimulationNodesModule } from './simulation/simulation.module';
import { SdcRpcNodesModule } from './sdc-rpc/sdc-rpc.module';
import { SinkNodesModule } from './sinks/sinks.module';
import { StateNodesModule } from './state/state.module';
import { WebTriggerNodesModule } from './web-trigger/web-trigger.module';
import { TextNodesModule } from './text/text.module';
import { TimerNodesModule } from './timers/timers.module';

/** All built-in nodes. Each module is a family in the node reference. */
@Module({
  imports: [
    MessagingNodesModule,
    TimerNodesModule,
    ControlNodesModule,
    DataNodesModule,
    TextNodesModule,
    NumberNodesModule,
    CollectionNodesModule,
    DiagnosticNodesModule,
    HttpNodesModule,
    WebTriggerNodesModule,
    RecordNodesModule,
    FileNodesModule,
    StateNodesModule,
    SinkNodesModule,
    PostgresNodesModule,
    MqttNodesModule,
    SdcRpcNodesModule,
    RepositoryNodesModule,
    SimulationNodesModule,
  ],
})
export class NodesModule {}
