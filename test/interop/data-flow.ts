import { join } from 'node:path';
import { stringify } from 'yaml';
import { tempFolder } from '../support';
import { DATA_FLOW, TENANT } from './names';

export const ON_DATA = { type: 'FromPipelineDataEvent@1' };

export const sendTo = (targetPipelineRtId: string, options: object = {}) => ({
  type: 'ToPipelineDataEvent@1',
  targetPipelineRtId,
  ...options,
});

export const callOn = (targetPipelineRtId: string, options: object = {}) =>
  sendTo(targetPipelineRtId, { awaitResult: true, ...options });

export const setTrue = (targetPath: string) => ({
  type: 'SetPrimitiveValue@1',
  targetPath,
  valueType: 'Boolean',
  value: true,
});

/** A pipeline that the host runs. */
export const hosted = (rtId: string, transformations: object[], triggers: object[] = [ON_DATA]) => ({
  name: `Hosted${rtId.slice(-2)}`,
  rtId,
  definition: { triggers, transformations },
});

/** A pipeline that runs somewhere else. */
export const elsewhere = (rtId: string) => ({ name: `Elsewhere${rtId.slice(-2)}`, rtId });

/** Writes a DataFlow with the tenant and the id that the peer has by default, and returns its path. */
export function writeDataFlow(pipelines: object[], overrides: object = {}): string {
  const dataFlow = { tenantId: TENANT, rtId: DATA_FLOW, name: 'Interop', pipelines, ...overrides };
  const text = stringify(dataFlow, { aliasDuplicateObjects: false });
  return join(tempFolder({ 'dataflow.yaml': text }), 'dataflow.yaml');
}
