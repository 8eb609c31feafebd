import { type Source, sourceOf, TICK_TRIGGER, type Trigger } from '@dataflow-host/dataflow';
import {
  JsonObject,
  NodeOptions,
  type NodeScope,
  Option,
  PipelineNode,
  types,
} from '@dataflow-host/pipeline';
import { Cron } from 'croner';
import { runOnTimer } from './timer';

class FromPipelineTriggerEventOptions extends NodeOptions {
  @Option(types.boolean, 'Run every tick, even while an earlier one still runs.')
  allowConcurrentExecution = false;
}

@PipelineNode({
  type: TICK_TRIGGER,
  kind: 'trigger',
  summary:
    "Runs the pipeline on `{}` for each tick of OctoMesh's scheduler. " +
    'The cron triggers of an ImportRt file fire too, in UTC and on one replica.',
  options: FromPipelineTriggerEventOptions,
})
export class FromPipelineTriggerEventNode implements Trigger<FromPipelineTriggerEventOptions> {
  compile(
    { allowConcurrentExecution: concurrent }: FromPipelineTriggerEventOptions,
    { node }: NodeScope<FromPipelineTriggerEventOptions>,
  ): Source {
    return (host) => {
      const tick = async (): Promise<void> =>
        void (await host.run({ input: JsonObject.empty, onFailure: 'error-route', hasNoSource: true }));
      const ticks = host.hub.onTick(host.address, tick, { concurrency: host.concurrency, concurrent });
      if (host.schedules.length === 0) return sourceOf([ticks]);
      if (host.isOnce) return sourceOf([ticks], tick());

      const crons = host.schedules.map((expression) => new Cron(expression, { timezone: 'UTC' }));
      const nextAfter = (time: number): number =>
        Math.min(...crons.map((cron) => cron.nextRun(new Date(time))?.getTime() ?? Infinity));
      const schedule = { nextAfter, mostAtOnce: concurrent ? host.concurrency : 1 };
      return sourceOf([
        ticks,
        host.exclusively((held) =>
          runOnTimer({ ...schedule, first: nextAfter(Date.now()) }, tick, held, node),
        ),
      ]);
    };
  }
}
