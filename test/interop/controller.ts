import { ADAPTER_TYPE, PIPELINE_TYPE } from '../../libs/octomesh/src';
import { type Certificates, Child, freePort, LOOPBACK, requireProgram } from '../support';
import { buildDotnet, dotnetEnvironment } from './dotnet-build';
import { JsonLines } from './json-lines';
import { DATA_FLOW, rtId, TENANT } from './names';

export const ADAPTER = rtId(90);
export const CLIENT = { clientId: `octo-pipeline-sa-${ADAPTER}`, clientSecret: 'open:sesame/ä+1' };

export interface StudioPipeline {
  rtId: string;
  yaml: string | null;
  dataFlowRtId?: string;
  debug?: boolean;
  /** Configuration entities by their well-known names. */
  uses?: Record<string, object>;
}

export interface Deployment {
  pipelines: StudioPipeline[];
  adapterConfiguration?: string;
}

export interface ControllerOptions {
  deployment?: Deployment;
  port?: number;
  tokenSeconds?: number;
  tls?: Certificates;
}

/** Drives the stand-in controller in ./controller. `state` gives its `Tenant`, with enums as their names. */
export class Controller {
  readonly url: string;
  private readonly lines: JsonLines;

  constructor(
    readonly child: Child,
    private options: ControllerOptions & { port: number },
  ) {
    const { port, tokenSeconds = 3600, tls, deployment = { pipelines: [] } } = options;
    this.url = `${tls ? 'https' : 'http'}://${LOOPBACK}:${port}`;
    this.lines = new JsonLines(child);
    const configuration = configurationOf(deployment);
    this.lines.write({ port, tenantId: TENANT, ...CLIENT, tokenSeconds, configuration, ...tls });
  }

  /** What OctoMesh gives the process of an adapter. */
  get adapterVariables(): Record<string, string> {
    return {
      OCTO_ADAPTER__COMMUNICATIONCONTROLLERSERVICESURI: this.url,
      OCTO_ADAPTER__DEDICATEDTENANTID: TENANT,
      OCTO_ADAPTER__ADAPTERRTID: ADAPTER,
      OCTO_ADAPTER__ISSUERURI: this.url,
      OCTO_ADAPTER__CLIENTID: CLIENT.clientId,
      OCTO_ADAPTER__CLIENTSECRET: CLIENT.clientSecret,
    };
  }

  /** Throws once any call of the adapter has failed to bind. */
  async state(): Promise<any> {
    const state = await this.lines.request<any>('state');
    if (state.faults.length > 0) throw new Error(`The controller refused a call: ${state.faults.join('\n')}`);
    return state;
  }

  until<T>(condition: (state: any) => T, timeoutMs?: number) {
    return this.child.waitFor(async () => condition(await this.state()), { timeoutMs });
  }

  /** Waits until the adapter has answered its registration. */
  async online(timeoutMs?: number): Promise<void> {
    await this.until(({ adapterState }) => ['Configured', 'Error'].includes(adapterState), timeoutMs);
  }

  /** The descriptors and the schema that the adapter registered with. */
  catalog(): Promise<{ descriptors: any[]; schema: string }> {
    return this.lines.request('catalog');
  }

  /** Resolves with the number of results so far. */
  push(deployment: Deployment): Promise<number> {
    this.options = { ...this.options, deployment };
    return this.lines.request('push', configurationOf(deployment));
  }

  /** Pushes, and resolves with the next result, as the controller does. */
  async deploy(deployment: Deployment): Promise<any> {
    const earlier = await this.push(deployment);
    return this.until(({ results }) => results[earlier]);
  }

  beginTenantUpdate(): Promise<void> {
    return this.lines.request('beginTenantUpdate');
  }

  endTenantUpdate(): Promise<void> {
    return this.lines.request('endTenantUpdate');
  }

  /** After `child.kill()`: a new process at the same address, which knows only what is deployed. */
  startAgain(deployment = this.options.deployment): Promise<Controller> {
    return startController({ ...this.options, deployment });
  }
}

export async function startController(options: ControllerOptions = {}): Promise<Controller> {
  const [dotnet, assembly] = [await requireProgram('dotnet'), await buildDotnet('Controller')];
  const port = options.port ?? (await freePort());
  const controller = new Controller(new Child(dotnet, [assembly], { env: dotnetEnvironment() }), {
    ...options,
    port,
  });
  await controller.state();
  return controller;
}

function configurationOf({ pipelines, adapterConfiguration }: Deployment) {
  return {
    adapterRtEntityId: { ckTypeId: ADAPTER_TYPE, rtId: ADAPTER },
    adapterConfiguration,
    pipelines: pipelines.map(({ rtId: id, yaml, dataFlowRtId = DATA_FLOW, debug = false, uses = {} }) => ({
      dataFlowRtId,
      pipelineRtEntityId: { ckTypeId: PIPELINE_TYPE, rtId: id },
      isDebuggingEnabled: debug,
      nodeConfiguration: yaml,
      configurations: Object.entries(uses).map(([configurationName, entity], index) => ({
        configurationRtId: rtId(80 + index),
        configurationTypeId: 'System/Configuration',
        configurationName,
        configurationValue: JSON.stringify(entity),
      })),
    })),
  };
}
