import { idOf } from '../e2e/dataflow-files';
import { type Host, runCli, startHost } from '../support';

/** The tenant and the DataFlow of `writeDataflow`, for the .NET peer and for messages made by hand. */
export const FLOW = { tenantId: 'test', dataFlowRtId: 'f'.repeat(24) };

export const eventQueueOf = (pipeline: string) =>
  `default-octo::com::pipeline-data-event-${FLOW.tenantId}-${idOf(pipeline)}`;

export const onPost = (path: string) => ({ type: 'FromHttpRequest@1', method: 'Post', path });

export function post(host: Host, path: string, body: string, timeoutMs: number): Promise<Response> {
  return host.fetch(`/${FLOW.tenantId}${path}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body,
    signal: AbortSignal.timeout(timeoutMs),
  });
}

/** Runs the pipelines in `only`, one letter each, or else all. */
export function startReplica(
  file: string,
  broker: string,
  only = '',
  env?: NodeJS.ProcessEnv,
): Promise<Host> {
  return startHost(['run', file, '--broker', broker], { DATAFLOW_ONLY: [...only].join(), ...env });
}

/** Runs a command of the bin that must succeed, and gives the lines that it prints. */
export async function cli(broker: string, ...args: string[]): Promise<string[]> {
  const { code, stdout, stderr } = await runCli([...args, '--broker', broker]);
  if (code !== 0) throw new Error(`${args[0]} ended with ${code}: ${stderr}`);
  return stdout.split('\n').filter(Boolean);
}

/** Why each message of the DataFlow was set aside. */
export async function setAsideReasons(file: string, broker: string): Promise<string[]> {
  return (await cli(broker, 'errors', 'list', file, '--json')).map((line) => JSON.parse(line).reason);
}

export async function succeededRuns(host: Host, pipeline: string): Promise<number> {
  const metrics = await (await host.fetch('/metrics')).text();
  const line = new RegExp(`^dataflow_runs_total\\{.*pipeline="${pipeline}".*"succeeded".*\\} (\\d+)`, 'm');
  return Number(line.exec(metrics)?.[1]);
}
