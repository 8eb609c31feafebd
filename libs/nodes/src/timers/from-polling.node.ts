import { type Source, sourceOf, type Trigger } from '@dataflow-host/dataflow';
import {
  isContainer,
  type Json,
  JsonObject,
  NodeOptions,
  type NodeScope,
  Option,
  PipelineNode,
  types,
} from '@dataflow-host/pipeline';
import { Min } from 'class-validator';
import { runOnTimer } from './timer';

class FromPollingOptions extends NodeOptions {
  @Option(types.duration, 'The time between runs.', { required: true })
  @Min(1, { message: 'The interval must be at least a millisecond' })
  interval!: number;

  @Option(types.json, 'The document that each run starts with. The default is `{}`.')
  input?: Json;
}

@PipelineNode({
  type: 'FromPolling@1',
  kind: 'trigger',
  summary:
    'Runs the pipeline at once and then at every interval, on one replica. ' +
    "It does not wait for earlier runs, but skips a turn while the pipeline's `concurrency` is used up.",
  options: FromPollingOptions,
})
export class FromPollingNode implements Trigger<FromPollingOptions> {
  compile(
    { interval, input = JsonObject.empty }: FromPollingOptions,
    scope: NodeScope<FromPollingOptions>,
  ): Source {
    if (isContainer(input) && input !== JsonObject.empty)
      scope.noteForDotnet('A .NET adapter takes only a single value as input', 'input');

    return (host) => {
      const poll = (): Promise<unknown> => host.run({ input, onFailure: 'error-route', hasNoSource: true });
      if (host.isOnce) return sourceOf([], poll().then());
      const lease = host.exclusively((held) => {
        const first = Date.now();
        const nextAfter = (time: number): number =>
          first + (Math.floor((time - first) / interval) + 1) * interval;
        return runOnTimer({ first, nextAfter, mostAtOnce: host.concurrency }, poll, held, scope.node);
      });
      return sourceOf([lease]);
    };
  }
}
