import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { tempFolder } from '../support';

/** A pipeline's rtId from its one-letter name. */
export const idOf = (name: string) => name.charCodeAt(0).toString(16).padStart(24, 'a');

export const onEvent = { type: 'FromPipelineDataEvent@1' };
export const onPoll = (input?: unknown, interval = '01:00:00') => ({
  type: 'FromPolling@1',
  interval,
  input,
});
export const send = (target?: string, options = {}) => ({
  type: 'ToPipelineDataEvent@1',
  targetPipelineRtId: target && idOf(target),
  ...options,
});
export const call = (target: string, options = {}) => send(target, { awaitResult: true, ...options });
export const set = (targetPath: string, value: string) => ({
  type: 'SetPrimitiveValue@1',
  targetPath,
  value,
});
export const toInt = (path: string) => ({
  type: 'ConvertDataType@1',
  path,
  targetPath: path,
  valueType: 'Int',
});
export const when = (path: string, value: string, ...transformations: unknown[]) => ({
  type: 'If@1',
  path,
  value,
  transformations,
});
/** Logs `format`, with its placeholders filled, between « and ». */
export const say = (format: string) => ({
  type: 'Group@1',
  transformations: [
    { type: 'FormatString@1', format: `«${format}»`, targetPath: '$.said' },
    { type: 'Logger@1', messagePath: '$.said' },
  ],
});
export const said = (log: string) => [...log.matchAll(/«(.*?)»/g)].map(([, text]) => text);

export interface PipelineSketch {
  /** Nodes; those whose type starts with `From` are the triggers. Without any, the pipeline runs elsewhere. */
  nodes?: { type: string }[];
  errorPipeline?: string;
  concurrency?: number;
  events?: string;
  redelivery?: string[];
  orderBy?: string;
  partitions?: number;
}

/** Writes a DataFlow file with inline pipelines, each named by one letter, and returns its path. */
export function writeDataflow(
  sketches: Record<string, PipelineSketch | { type: string }[]>,
  file = join(tempFolder(), 'dataflow.yaml'),
  configurations?: object,
) {
  const isTrigger = ({ type }: { type: string }) => type.startsWith('From');
  const pipelines = Object.entries(sketches).map(([name, sketch]) => {
    const { nodes, ...settings } = Array.isArray(sketch) ? { nodes: sketch } : sketch;
    const definition = nodes && {
      triggers: nodes.filter(isTrigger),
      transformations: nodes.filter((node) => !isTrigger(node)),
    };
    return { name, rtId: idOf(name), ...settings, definition };
  });
  writeFileSync(file, stringify({ tenantId: 'test', rtId: 'f'.repeat(24), configurations, pipelines }));
  return file;
}
