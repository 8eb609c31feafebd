import type { Run } from '@dataflow-host/pipeline';
import { RunOutside } from '../hosting/run-outside';
import { traceIdsOf } from './tracing';

/** The ids by which a log line is found again. */
export function logFieldsOf(run: Run): object {
  const { outside } = run;
  const hosted = outside instanceof RunOutside ? outside : undefined;
  return {
    pipeline: hosted?.sender.pipeline.name,
    pipelineRtId: hosted?.sender.rtId,
    runId: run.id,
    ...traceIdsOf(hosted?.traceParent),
    dryRun: run.isDryRun || undefined,
  };
}
