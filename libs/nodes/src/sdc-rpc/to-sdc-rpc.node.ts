import {
  DataError,
  type NodeScope,
  Option,
  outlastOutage,
  PipelineNode,
  type Step,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { Max, Min } from 'class-validator';
import { inOrder } from '../connector';
import { type RecordBatch } from '../records/record-batch';
import { recordStep } from '../records/record-step';
import { RecordOptions } from '../records/record.options';
import { BatchLine, type Place } from './batch-line';
import { OutgoingBatch } from './outgoing-batch';
import { CONTENT_TYPE } from './protocol';
import { readPem, SenderConfiguration } from './rpc.configuration';
import { RefusedAsTooLargeError, RpcSender } from './rpc-sender';

const MOST_RECORDS_PER_REQUEST = 5000;

class ToSdcRpcOptions extends RecordOptions {
  @Option(types.text, 'The configuration with `receivers`, `rpcId` and optionally `tls` and `caFile`.', {
    required: true,
  })
  configuration!: string;

  @Option(types.boolean, 'Compress batches: with framed Snappy, or with Brotli for another host.')
  compression = true;

  @Option(
    types.integer,
    'While a batch is unanswered, its receiver is pinged at this interval and must answer within as long.',
  )
  @Min(1)
  @Max(3600)
  pingTimeoutSeconds = 10;
}

@PipelineNode({
  type: 'ToSdcRpc@1',
  summary:
    "Sends records to one of several receivers by StreamSets' SDC RPC, and waits until it has committed them. " +
    'While no receiver takes them, the node waits.',
  options: ToSdcRpcOptions,
  hostOnly: true,
  countsRecords: true,
  isSink: true,
})
export class ToSdcRpcNode implements Transformation<ToSdcRpcOptions> {
  compile(options: ToSdcRpcOptions, scope: NodeScope<ToSdcRpcOptions>): Step {
    const configuration = scope.configuration(options.configuration, SenderConfiguration);
    const { node } = scope;
    let sender: RpcSender | undefined;
    scope.onClose(() => sender?.close());

    const open = ({ receivers, rpcId, caFile, tls = caFile !== undefined }: SenderConfiguration): RpcSender =>
      new RpcSender({
        receivers,
        rpcId,
        tls: tls ? { ca: readPem(scope, caFile) } : undefined,
        pingTimeoutMs: options.pingTimeoutSeconds * 1000,
        warn: (message) => node.logger.warn(`${node.label}: ${message}`),
      });

    const send = async (batch: RecordBatch, start: number, end: number, place?: Place): Promise<void> => {
      const { run } = batch;
      const outgoing = new OutgoingBatch(batch, scope.pipelineName, start, end, options.compression);
      const onQueued = end === batch.array.length ? place?.leave : undefined;
      // Written before its turn, while the batch ahead of it travels.
      outgoing.bodyAs(sender?.nextContentType ?? CONTENT_TYPE);
      const attempt = async (): Promise<void> =>
        (sender ??= open(configuration())).send(outgoing, run.signal, onQueued);
      await place?.turn;
      try {
        await outlastOutage(run, node, attempt, (error) => !(error instanceof DataError));
      } catch (error) {
        if (!(error instanceof RefusedAsTooLargeError)) throw error;
        if (end - start === 1) return batch.fail(start, { code: error.code, message: error.message });
        const middle = (start + end) >> 1;
        await send(batch, start, middle, place);
        await send(batch, middle, end, place);
      }
    };

    const line = new BatchLine();
    const step = recordStep(options, node, async (batch) => {
      const count = batch.array.length;
      if (batch.run.isDryRun) return batch.run.wouldHave({ records: count });
      const place = batch.run.turn?.order.isOfBatches ? line.join(batch.run) : undefined;
      try {
        for (let start = 0; start < count; start += MOST_RECORDS_PER_REQUEST)
          await send(batch, start, Math.min(start + MOST_RECORDS_PER_REQUEST, count), place);
      } finally {
        place?.leave();
      }
    });
    return inOrder(step, 'batches');
  }
}
