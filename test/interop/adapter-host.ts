import { stringify } from 'yaml';
import { type Host, spawnHost } from '../support';
import type { Controller } from './controller';

export const ON_EXECUTE = { type: 'FromExecutePipelineCommand@1' };

/** The text of a pipeline. Nodes whose type starts with `From` are its triggers. */
export function yamlOf(...nodes: { type: string; [option: string]: unknown }[]): string {
  const isTrigger = ({ type }: { type: string }) => type.startsWith('From');
  const pipeline = {
    triggers: nodes.filter(isTrigger),
    transformations: nodes.filter((node) => !isTrigger(node)),
  };
  return stringify(pipeline, { aliasDuplicateObjects: false });
}

/** Starts the host as OctoMesh's operator would: with an adapter's variables, and no path. */
export function spawnAdapter(
  controller: Controller,
  env: NodeJS.ProcessEnv = {},
  args: string[] = [],
): Promise<Host> {
  return spawnHost(['run', ...args], {
    ...controller.adapterVariables,
    OCTO_ADAPTER__METRICSSAMPLINGINTERVALSECONDS: '1',
    ...env,
  });
}

/** What `/health` says of the controller; undefined until the host answers. */
export async function controllerHealth(host: Host): Promise<any> {
  const response = await host.fetch('/health').catch(() => undefined);
  return ((await response?.json()) as any)?.details.controller;
}

export function holderAmong(hosts: Host[]): Promise<Host> {
  return Promise.any(
    hosts.map(async (host) =>
      (await controllerHealth(host))?.holdsConnection ? host : Promise.reject(new Error('not the holder')),
    ),
  );
}

export const executionsOf = (state: any, rtId: string): any[] =>
  Object.values<any>(state.executions).filter(({ start }) => start.pipelineRtEntityId.rtId === rtId);

export const statusLineOf = (state: any, rtId: string): { message: string; isError: boolean } | undefined =>
  state.statusLines.findLast(({ pipelineRtEntityId }) => pipelineRtEntityId.rtId === rtId);
