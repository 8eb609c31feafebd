import {
  compileWriter,
  DataContext,
  type Json,
  JsonObject,
  type NodeScope,
  Option,
  PathTargetOptions,
  PipelineNode,
  type Step,
  TargetPath,
  type Transformation,
  types,
} from '@dataflow-host/pipeline';
import { Max, Min } from 'class-validator';
import { inOrder } from '../connector';
import { withRealignedOrigin } from '../records/reordering';

const DEFAULT_TIMEOUT_SECONDS = 30;
const DEFAULT_RESULT_PATH = '$.pipelineResult';

class ToPipelineDataEventOptions extends PathTargetOptions {
  @Option(types.rtId, 'The receiving pipeline. Without it, every other pipeline that takes events gets one.')
  targetPipelineRtId?: string;

  @Option(types.boolean, 'Send a command and wait for the final document of the target.')
  awaitResult = false;

  @Option(types.integer, 'How long to wait for the result. The default is 30.')
  @Min(1)
  @Max(86_400)
  timeoutSeconds?: number;

  @Option(types.targetPath, 'Where the result goes.')
  resultTargetPath: TargetPath = new TargetPath(DEFAULT_RESULT_PATH);
}

@PipelineNode({
  type: 'ToPipelineDataEvent@1',
  summary:
    'Sends data to other pipelines of the DataFlow, as an event or as an awaited command. ' +
    'The value at `path` is written into an empty payload as the write options say; a missing value sends `{}`.',
  options: ToPipelineDataEventOptions,
})
export class ToPipelineDataEventNode implements Transformation<ToPipelineDataEventOptions> {
  compile(options: ToPipelineDataEventOptions, scope: NodeScope<ToPipelineDataEventOptions>): Step {
    const { targetPipelineRtId: targetRtId, awaitResult, resultTargetPath } = options;
    const payloadOf = compilePayload(options);
    if (awaitResult && !targetRtId) {
      throw new Error('awaitResult needs a targetPipelineRtId, since a broadcast has no single result');
    }
    scope.link({ targetRtId, isAwaited: awaitResult }, 'targetPipelineRtId');
    if (!awaitResult && resultTargetPath.text !== DEFAULT_RESULT_PATH)
      scope.warn("Without 'awaitResult: true' there is no result to write", 'resultTargetPath');
    noteDifferences(options, scope);

    if (!awaitResult || !targetRtId) {
      return inOrder((context) => {
        const { run } = context;
        const payload = payloadOf(context);
        if (run.withholdsSends) return run.wouldHave({ sendTo: targetRtId ?? 'all pipelines', payload });
        return run.defer(run.outside.sendEvent(targetRtId, payload));
      }, 'batches');
    }
    const timeoutMs = (options.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000;
    if (options.timeoutSeconds) scope.checkFitsRun(timeoutMs, 'The wait for this result', 'timeoutSeconds');
    return async (context) => {
      const payload = payloadOf(context);
      if (context.run.withholdsSends) return context.run.wouldHave({ call: targetRtId, payload });
      const result = await context.run.outside.call(targetRtId, payload, timeoutMs);
      if (result !== undefined) context.set(resultTargetPath, result);
    };
  }
}

function compilePayload(options: ToPipelineDataEventOptions): (context: DataContext) => Json {
  const write = compileWriter(options);
  return (context) => {
    const value = context.read(options.path) ?? null;
    if (value === null) return JsonObject.empty;
    const payload = new DataContext(context.run, null);
    write(payload, withRealignedOrigin(context, options.path, value));
    return payload.root;
  };
}

function noteDifferences(
  options: ToPipelineDataEventOptions,
  scope: NodeScope<ToPipelineDataEventOptions>,
): void {
  if (!options.targetPipelineRtId) scope.noteForDotnet('A .NET adapter fails here instead of broadcasting');
  if (options.targetPath.isRoot) {
    scope.noteForDotnet(
      "A .NET adapter sends {} unless targetPath has a name, such as '$.input'",
      'targetPath',
    );
  }
  if (options.targetValueWriteMode !== 'Overwrite' || options.targetValueKind !== 'Simple') {
    scope.noteForDotnet('A .NET adapter ignores the write options of this node');
  }
}
