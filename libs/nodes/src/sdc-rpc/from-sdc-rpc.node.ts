import { createHash } from 'node:crypto';
import { messageOf } from '@dataflow-host/common';
import type { Source, Trigger, TriggerHost } from '@dataflow-host/dataflow';
import {
  NodeOptions,
  type NodeScope,
  Option,
  PipelineNode,
  type TargetPath,
  types,
} from '@dataflow-host/pipeline';
import { Max, Min } from 'class-validator';
import { checkAtLoad } from '../shared/check-at-load';
import { decodeBatch, decodeDocument } from './batch-codec';
import { readPem, ReceiverConfiguration } from './rpc.configuration';
import { type IncomingBatch, RpcReceiver } from './rpc-receiver';

/** With the size limit, this bounds the memory for bodies whatever the pipeline's concurrency. */
const MOST_BATCHES_IN_HAND = 8;
const EVERY_ADDRESS = ['0.0.0.0', '::'];

class FromSdcRpcOptions extends NodeOptions {
  @Option(
    types.text,
    'The configuration with `rpcId` and optionally `port`, `bind`, `certFile` and `keyFile`.',
    {
      required: true,
    },
  )
  configuration!: string;

  @Option(types.integer, 'The largest batch, before and after decompression, in millions of bytes.')
  @Min(1)
  @Max(500)
  maxBatchMegabytes = 32;

  @Option(
    types.targetPath,
    'Where in each record to put the attributes of its header. By default they are left out.',
  )
  attributesPath?: TargetPath;
}

@PipelineNode({
  type: 'FromSdcRpc@1',
  kind: 'trigger',
  summary:
    "Runs the pipeline on `{records}` for each batch that arrives by StreamSets' SDC RPC. " +
    'The sender gets its answer only when the run and its error records are committed.',
  options: FromSdcRpcOptions,
  hostOnly: true,
})
export class FromSdcRpcNode implements Trigger<FromSdcRpcOptions> {
  compile(options: FromSdcRpcOptions, scope: NodeScope<FromSdcRpcOptions>): Source {
    const configuration = scope.configuration(options.configuration, ReceiverConfiguration);
    checkAtLoad(() => {
      const { port, bind, certFile, keyFile } = configuration();
      scope.claim({ subject: `The port ${port}`, address: EVERY_ADDRESS.includes(bind) ? undefined : bind });
      if (!certFile !== !keyFile) throw new Error('TLS needs both certFile and keyFile');
    });
    const { node } = scope;

    const take = async (
      host: TriggerHost,
      { body, isDocument, key }: IncomingBatch,
      onQueued: () => void,
    ): Promise<void> => {
      const { document, rejected, recordCount } = isDocument
        ? decodeDocument(body)
        : decodeBatch(body, options.attributesPath);
      if (recordCount === 0) return;
      // The run below is queued before anything else can be read.
      onQueued();
      await host.run({
        input: document,
        onFailure: 'error-route',
        // Data Collector's batches have no id, but one that is sent again has the same bytes.
        key: key ?? createHash('sha256').update(body).digest('hex'),
        recordCount,
        rejected: rejected.map((rejection) => ({ ...rejection, node })),
        skipNodes: rejected.length === recordCount,
      });
    };

    return async (host) => {
      const { rpcId, port, bind, certFile, keyFile } = configuration();
      try {
        const receiver = new RpcReceiver({
          rpcId,
          tls: certFile ? { cert: readPem(scope, certFile), key: readPem(scope, keyFile) } : undefined,
          limitBytes: options.maxBatchMegabytes * 1e6,
          // One more than run at once, so that the next batch is ready when a run ends.
          mostAtOnce: Math.min(host.concurrency + 1, MOST_BATCHES_IN_HAND),
          // Only typed fields have a header with attributes.
          takesDocuments: !options.attributesPath,
          take: (batch, onQueued) => take(host, batch, onQueued),
          warn: (message) => node.logger.warn(`${node.label}: ${message}`),
        });
        await receiver.listen(port, bind);
        return { state: 'running', close: () => receiver.close() };
      } catch (cause) {
        throw new Error(`${node.label} cannot listen on ${bind} port ${port}: ${messageOf(cause)}`, {
          cause,
        });
      }
    };
  }
}
