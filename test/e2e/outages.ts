import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Host, tempFolder } from '../support';

export const onRequest = { type: 'FromHttpRequest@1', path: '/in' };
export const onFiles = (directory: string) => ({
  type: 'FromDirectory@1',
  directory,
  filePattern: '*.jsonl',
  pollSeconds: 0.05,
  settleSeconds: 0,
});

/** Writes to the directory of the configuration `out`. */
export const toFile = (path = '$.records') => ({
  type: 'ToFile@1',
  configuration: 'out',
  file: 'out.jsonl',
  path,
});

/** A folder that cannot be made, since a file stands in its way. */
export const blockedFolder = () => join(tempFolder({ blocker: '' }), 'blocker', 'out');

export function linesIn(folder: string): unknown[] {
  const file = join(folder, 'out.jsonl');
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
  return lines.map((line) => JSON.parse(line));
}

export async function stateOf(host: Host, pipeline: string): Promise<string> {
  const { details } = (await (await host.fetch('/health')).json()) as {
    details: Record<string, { state: string }>;
  };
  return details[pipeline]!.state;
}

/** Pauses or resumes through the API, and gives the state that the pipeline then has. */
export async function control(host: Host, action: 'pause' | 'resume', pipeline: string): Promise<string> {
  const response = await host.fetch(`/api/pipelines/${pipeline}/${action}`, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: '{"force":true}',
  });
  if (!response.ok) throw new Error(`${action} ${pipeline}: ${response.status} ${await response.text()}`);
  await response.arrayBuffer();
  return stateOf(host, pipeline);
}
