import { Module } from '@nestjs/common';
import { FromHttpRequestNode } from './from-http-request.node';

@Module({ providers: [FromHttpRequestNode] })
export class WebTriggerNodesModule {}
