import { Module } from '@nestjs/common';
import { AccessTokens } from './access-tokens';
import { GetPipelineConfigNode } from './get-pipeline-config.node';
import { MakeHttpRequestNode } from './make-http-request.node';
import { ToWebhookNode } from './to-webhook.node';

@Module({
  providers: [AccessTokens, MakeHttpRequestNode, ToWebhookNode, GetPipelineConfigNode],
})
export class HttpNodesModule {}
