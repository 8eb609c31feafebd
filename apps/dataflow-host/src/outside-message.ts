import type { PipelineMessage } from '@dataflow-host/event-hub';

/** A message from the shell or from a user's app. Neither is a pipeline, but the contract needs a sender. */
export function outsideMessage(value: string): PipelineMessage {
  return {
    value,
    senderRtId: '0'.repeat(24),
    transactionStarted: new Date().toISOString(),
    externalReceived: null,
    hops: 0,
  };
}
