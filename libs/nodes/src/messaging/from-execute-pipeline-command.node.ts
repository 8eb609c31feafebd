import { HandBackError, messageOf } from '@dataflow-host/common';
import {
  EXECUTE_TRIGGER,
  type Source,
  sourceOf,
  type Trigger,
  type TriggerHost,
} from '@dataflow-host/dataflow';
import { type ExecuteReply, type ExecuteRequest } from '@dataflow-host/event-hub';
import { NodeOptions, PipelineNode } from '@dataflow-host/pipeline';

@PipelineNode({
  type: EXECUTE_TRIGGER,
  kind: 'trigger',
  summary:
    "Runs the pipeline when OctoMesh's controller, or `dataflow-host call`, asks for it. " +
    'The reply says that the run has started. A dry run sends and writes nothing.',
  options: NodeOptions,
})
export class FromExecutePipelineCommandNode implements Trigger<NodeOptions> {
  compile(): Source {
    return (host) =>
      sourceOf([
        host.inbox.onExecute((request, reply) => execute(host, request, reply), {
          concurrency: host.concurrency,
          isSoleExecuteTarget: host.isSoleOfItsType,
        }),
      ]);
  }
}

async function execute(
  host: TriggerHost,
  request: ExecuteRequest,
  reply: (reply: ExecuteReply) => void,
): Promise<void> {
  let hasStarted = false;
  const onStart = (executionId: string): void => {
    hasStarted = true;
    reply({ started: true, executionId, startTime: new Date().toISOString() });
  };
  try {
    const { input, isDryRun, traceParent } = request;
    await host.run({ input: { text: input }, onFailure: 'error-route', isDryRun, traceParent, onStart });
  } catch (error) {
    if (hasStarted || error instanceof HandBackError) throw error;
    reply({ started: false, errorMessage: messageOf(error) });
  }
}
