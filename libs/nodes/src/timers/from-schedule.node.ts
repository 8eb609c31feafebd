import { CronExpression, type Source, sourceOf, type Trigger } from '@dataflow-host/dataflow';
import {
  JsonObject,
  NodeOptions,
  type NodeScope,
  Option,
  type OptionType,
  PipelineNode,
  Shape,
  types,
} from '@dataflow-host/pipeline';
import { DateTime, TimeZone, timeZoneName } from '../values';
import { runOnSchedule } from './run-on-schedule';
import { Schedule } from './schedule';

const DOCUMENT = new Shape(['scheduledTime']);

const cronExpression: OptionType<CronExpression> = {
  form: types.text.form,
  read: (yaml, context) => new CronExpression(types.text.read(yaml, context)),
};

export class FromScheduleOptions extends NodeOptions {
  @Option(
    cronExpression,
    "When to run, such as `'30 6 * * MON-FRI'`. Six fields begin with the second. A day must fit both the day of the month and the weekday.",
    { required: true },
  )
  cron!: CronExpression;

  @Option(timeZoneName, 'The IANA time zone whose clocks count. The default is UTC.')
  timeZone?: TimeZone;

  @Option(
    types.boolean,
    'If times pass while no replica runs, or while the previous run still does, the last of them runs late, once.',
  )
  catchUp = true;
}

/** The first `count` times after `after`, in milliseconds since 1970. */
export function dueTimes(options: FromScheduleOptions, after: number, count: number): number[] {
  const schedule = scheduleOf(options);
  return Array.from({ length: count }, () => (after = schedule.nextAfter(after)));
}

function scheduleOf({ cron, timeZone }: FromScheduleOptions): Schedule {
  return new Schedule([cron], timeZone ?? TimeZone.named('UTC'));
}

@PipelineNode({
  type: 'FromSchedule@1',
  kind: 'trigger',
  summary:
    'Runs the pipeline at the times of a cron expression, on one replica and one run at a time. ' +
    'The document is `{scheduledTime}`, in UTC. [Schedules](schedules.md) has the rules.',
  options: FromScheduleOptions,
  hostOnly: true,
})
export class FromScheduleNode implements Trigger<FromScheduleOptions> {
  compile(options: FromScheduleOptions, { node }: NodeScope<FromScheduleOptions>): Source {
    return (host) => {
      const fire = async (time: number): Promise<void> => {
        const input = JsonObject.ofShape(DOCUMENT, [DateTime.fromUnixMilliseconds(time)!.toString()]);
        await host.run({ input, onFailure: 'error-route', hasNoSource: true });
      };
      if (host.isOnce) return sourceOf([], fire(Date.now()));
      const work = { schedule: scheduleOf(options), catchUp: options.catchUp, mostAtOnce: 1, fire };
      return sourceOf([runOnSchedule(work, host, node)]);
    };
  }
}
