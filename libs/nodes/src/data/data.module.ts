import { Module } from '@nestjs/common';
import { JsonataNode } from '../expressions/jsonata.node';
import { ConvertDataTypeNode } from './convert-data-type.node';
import { DataMappingNode } from './data-mapping.node';
import { DateTimeNode } from './date-time.node';
import { ProjectNode } from './project.node';
import { SetArrayOfPrimitiveValuesNode } from './set-array-of-primitive-values.node';
import { SetPrimitiveValueNode } from './set-primitive-value.node';
import { WriteJsonNode } from './write-json.node';

@Module({
  providers: [
    ConvertDataTypeNode,
    DataMappingNode,
    DateTimeNode,
    JsonataNode,
    ProjectNode,
    SetArrayOfPrimitiveValuesNode,
    SetPrimitiveValueNode,
    WriteJsonNode,
  ],
})
export class DataNodesModule {}
