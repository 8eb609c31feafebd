import type { PipelineAddress } from './messages';

/** Computes something once per address object, which callers keep for the life of a pipeline. */
export function perPipeline<T>(compute: (pipeline: PipelineAddress) => T): (pipeline: PipelineAddress) => T {
  const known = new WeakMap<PipelineAddress, T>();
  return (pipeline) => {
    let value = known.get(pipeline);
    if (value === undefined) known.set(pipeline, (value = compute(pipeline)));
    return value;
  };
}

/** Makes any text safe as part of a file or queue name, and keeps different texts different. */
export function escapeName(text: string): string {
  return text.replace(/[^a-z0-9-]/g, (char) => `_${char.charCodeAt(0).toString(16)}_`);
}

/** Identifies a pipeline, ignoring case as the broker's names do. Safe as a file name. */
export const pipelineKey = perPipeline(({ tenantId, dataFlowRtId, pipelineRtId }) =>
  [tenantId, dataFlowRtId, pipelineRtId].map((id) => escapeName(id.toLowerCase())).join('.'),
);

/** The inverse of `pipelineKey`, in lower case. */
export function addressOfKey(key: string): PipelineAddress | undefined {
  const [tenantId, dataFlowRtId, pipelineRtId] = key
    .split('.')
    .map((id) => id.replace(/_([0-9a-f]+)_/g, (_, code: string) => String.fromCharCode(parseInt(code, 16))));
  return tenantId && dataFlowRtId && pipelineRtId ? { tenantId, dataFlowRtId, pipelineRtId } : undefined;
}
