import { Module } from '@nestjs/common';
import { ProcessRecordsNode } from './process-records.node';
import { ValidateNode } from './validate.node';

@Module({ providers: [ProcessRecordsNode, ValidateNode] })
export class RecordNodesModule {}
