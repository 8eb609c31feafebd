import { Module } from '@nestjs/common';
import { StateNodesModule } from '../state/state.module';
import { AccessTokens } from './access-tokens';
import { GetPipelineConfigNode } from './get-pipeline-config.node';
import { MakeHttpRequestNode } from './make-http-request.node';
import { ToWebhookNode } from './to-webhook.node';

@Module({
  imports: [StateNodesModule],
  providers: [AccessTokens, MakeHttpRequestNode, ToWebhookNode, GetPipelineConfigNode],
})
export class HttpNodesModule {}
