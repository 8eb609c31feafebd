import { CronExpression, type Source, sourceOf, TICK_TRIGGER, type Trigger } from '@dataflow-host/dataflow';
import {
  JsonObject,
  NodeOptions,
  type NodeScope,
  Option,
  PipelineNode,
  types,
} from '@dataflow-host/pipeline';
import { TimeZone, timeZoneName } from '../values';
import { runOnSchedule } from './run-on-schedule';
import { Schedule } from './schedule';

class FromPipelineTriggerEventOptions extends NodeOptions {
  @Option(types.boolean, 'Run every tick, even while an earlier one still runs.')
  allowConcurrentExecution = false;

  @Option(timeZoneName, "The IANA time zone of an ImportRt file's cron triggers. The default is UTC.", {
    hostOnly: true,
  })
  timeZone?: TimeZone;

  @Option(
    types.boolean,
    'If times of those triggers pass while no replica runs, the last of them runs late, once.',
    { hostOnly: true },
  )
  catchUp = true;
}

@PipelineNode({
  type: TICK_TRIGGER,
  kind: 'trigger',
  summary:
    "Runs the pipeline on `{}` for each tick of OctoMesh's scheduler. " +
    'The cron triggers of an ImportRt file fire too, on one replica, as [Schedules](schedules.md) describes.',
  options: FromPipelineTriggerEventOptions,
})
export class FromPipelineTriggerEventNode implements Trigger<FromPipelineTriggerEventOptions> {
  compile(
    { allowConcurrentExecution: concurrent, timeZone, catchUp }: FromPipelineTriggerEventOptions,
    { node }: NodeScope<FromPipelineTriggerEventOptions>,
  ): Source {
    return (host) => {
      const tick = async (): Promise<void> =>
        void (await host.run({ input: JsonObject.empty, onFailure: 'error-route', hasNoSource: true }));
      const ticks = host.inbox.onTick(tick, { concurrency: host.concurrency, concurrent });
      if (host.schedules.length === 0) return sourceOf([ticks]);
      if (host.isOnce) return sourceOf([ticks], tick());

      const crons = host.schedules.map((expression) => new CronExpression(expression));
      const schedule = new Schedule(crons, timeZone ?? TimeZone.named('UTC'));
      const mostAtOnce = concurrent ? host.concurrency : 1;
      const work = { schedule, catchUp, mostAtOnce, skipsWhileBusy: true, fire: tick };
      return sourceOf([ticks, runOnSchedule(work, host, node)]);
    };
  }
}
