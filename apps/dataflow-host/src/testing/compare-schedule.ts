import { dueTimes, FromScheduleOptions } from '@dataflow-host/nodes';
import type { CompiledPipeline } from '@dataflow-host/pipeline';
import { compareJson } from './compare';
import { optionsOfTrigger } from './stubbing-catalog';
import type { ExpectedSchedule } from './test-file';

export function compareSchedule(
  expected: ExpectedSchedule | undefined,
  { triggers }: CompiledPipeline,
): string[] {
  if (!expected) return [];
  const { after, times } = expected;
  const schedules = triggers
    .map(({ node }) => optionsOfTrigger(node))
    .filter((options) => options instanceof FromScheduleOptions);
  if (schedules.length === 0) return ['schedule: the pipeline has no FromSchedule@1'];
  const actual = schedules.flatMap((options) => dueTimes(options, after, times.length)).sort((a, b) => a - b);
  const show = (time: number): string => new Date(time).toISOString().replace('.000', '');
  return times.flatMap((time, i) => compareJson(`schedule, time ${i + 1}`, show(time), show(actual[i]!)));
}
