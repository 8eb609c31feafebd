import { Module } from '@nestjs/common';
import { FromSdcRpcNode } from './from-sdc-rpc.node';
import { ToSdcRpcNode } from './to-sdc-rpc.node';

@Module({ providers: [FromSdcRpcNode, ToSdcRpcNode] })
export class SdcRpcNodesModule {}
