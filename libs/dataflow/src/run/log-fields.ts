import { inspect } from 'node:util';
import type { Run } from '@dataflow-host/pipeline';
import { describeKeys } from './business-key';
import { RunOutside } from './run-outside';
import { secrets } from '../monitoring/secrets';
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

/** A message with the ids of its run. A logger that knows no fields, such as Nest's own, writes it as one line. */
export class RunLogEntry {
  readonly message: string;

  constructor(run: Run, message: string) {
    this.message = secrets.mask(message);
    Object.assign(this, logFieldsOf(run));
  }

  toString(): string {
    const { message, ...fields } = this;
    return `${message.replace(/\p{Cc}+/gu, ' ')} ${secrets.mask(JSON.stringify(fields))}`;
  }

  [inspect.custom](): string {
    return this.toString();
  }
}
