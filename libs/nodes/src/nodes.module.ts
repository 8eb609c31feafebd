import { Module } from '@nestjs/common';
import { ControlNodesModule } from './control/control.module';
import { DataNodesModule } from './data/data.module';
import { FileNodesModule } from './files/files.module';
import { HttpNodesModule } from './http/http.module';
import { MessagingNodesModule } from './messaging/messaging.module';
import { RecordNodesModule } from './records/records.module';
import { SdcRpcNodesModule } from './sdc-rpc/sdc-rpc.module';
import { SinkNodesModule } from './sinks/sinks.module';

/** All built-in nodes. Each module is a family in the node reference. */
@Module({
  imports: [
    MessagingNodesModule,
    ControlNodesModule,
    DataNodesModule,
    HttpNodesModule,
    RecordNodesModule,
    FileNodesModule,
    SinkNodesModule,
    SdcRpcNodesModule,
  ],
})
export class NodesModule {}
