import type { Run } from '@dataflow-host/pipeline';
import { describeKeys } from './business-key';
import { RunOutside } from './run-outside';
import { traceIdsOf } from '../monitoring/tracing';

/** The ids by which a log line is found again. */
export function logFieldsOf(run: Run): object {
  const { outside } = run;
  const hosted = outside instanceof RunOutside ? outside : undefined;
  return {
    pipeline: hosted?.sender.pipeline.name,
    pipelineRtId: hosted?.sender.rtId,
    runId: run.id,
    ...traceIdsOf(hosted?.ids.traceParent),
    businessKey: describeKeys(hosted?.ids.businessKeys),
    dryRun: run.isDryRun || undefined,
  };
}
