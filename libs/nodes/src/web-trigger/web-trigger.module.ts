import { Module } from '@nestjs/common';
import { FromHttpRequest2Node } from './from-http-request-2.node';
import { FromHttpRequestNode } from './from-http-request.node';
import { RespondNode } from './respond.node';

@Module({ providers: [FromHttpRequestNode, FromHttpRequest2Node, RespondNode] })
export class WebTriggerNodesModule {}
