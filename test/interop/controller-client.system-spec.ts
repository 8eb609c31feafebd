import {
  ADAPTER_TYPE,
  ControllerClient,
  ExecutionStatus,
  octoMeshCredentials,
  PIPELINE_TYPE,
  TriggerType,
} from '@dataflow-host/octomesh';
import { waitFor } from '../support';
import { ADAPTER, CLIENT, type Controller, startController } from './controller';
import { rtId, TENANT } from './names';

const deployment = { pipelines: [{ rtId: rtId(1), yaml: 'first' }] };
let controller: Controller;
let stop: AbortController;

beforeEach(async () => {
  stop = new AbortController();
  controller = await startController({ deployment, tokenSeconds: 1 });
});
afterEach(() => stop.abort());

function connect({ tenantId = TENANT } = {}) {
  const seen = { configurations: [] as any[], statuses: [] as any[], modelChanges: [] as string[] };
  const client = new ControllerClient(
    {
      url: `${controller.url}/`,
      tenantId,
      adapter: { ckTypeId: ADAPTER_TYPE, rtId: ADAPTER },
      credentials: octoMeshCredentials({ ...CLIENT, issuerUri: `${controller.url}/`, tenantId: TENANT }),
      nodes: [],
      pipelineSchema: '{}',
    },
    {
      configured: ({ pipelines }) => seen.configurations.push(pipelines[0]?.nodeConfiguration),
      modelChanged: () => seen.modelChanges.push('changed'),
      statusChanged: (status) => seen.statuses.push(status),
    },
  );
  void client.run(stop.signal);
  return { client, ...seen };
}

describe('the client of the controller', () => {
  it('takes the push during a registration and its answer as one configuration', async () => {
    const { configurations, modelChanges } = connect();
    await waitFor(() => configurations.length);
    await controller.push({ pipelines: [{ rtId: rtId(1), yaml: 'second' }] });
    await waitFor(() => configurations.includes('second'));
    expect(configurations).toEqual(['first', 'second']);
    // For the registration, and not for the other tenant's model.
    expect(modelChanges).toHaveLength(1);
  });

  it('comes back after a restart with a new token, and takes an empty configuration from the answer', async () => {
    const { configurations } = connect();
    await waitFor(() => configurations.length);
    const expiry = Date.now() + 1000;
    await controller.child.kill();
    await waitFor(() => Date.now() > expiry);
    controller = await controller.startAgain({ pipelines: [] });
    await waitFor(() => configurations.length === 2);
    expect(configurations).toEqual(['first', undefined]);
    expect((await controller.state()).tokens).toBeGreaterThan(0);
  });

  it('registers again once an update of the tenant is over', async () => {
    const { client, configurations, statuses } = connect();
    await waitFor(() => configurations.length);
    await controller.beginTenantUpdate();
    await waitFor(() => statuses.at(-1).reason?.endsWith('The tenant is being updated'));
    await controller.endTenantUpdate();
    await waitFor(() => client.status.isRegistered);
    expect(await controller.state()).toMatchObject({ registrations: 2, mostConnections: 1 });
  });

  it('explains a refusal that comes after the handshake and gives no reason', async () => {
    const { statuses } = connect({ tenantId: 'another' });
    await controller.until(({ tokens }) => tokens > 2);
    expect(statuses.map(({ reason }) => reason)).toEqual([
      `The controller at ${controller.url}/ refused the adapter ${ADAPTER}. Check its id, the tenant and the token`,
    ]);
  });

  it('repairs half a surrogate pair, and fails for a call that does not bind', async () => {
    const { client } = connect();
    await waitFor(() => client.status.isRegistered);
    const [executionId, now] = [crypto.randomUUID(), new Date().toISOString()];
    const pipelineRtEntityId = { ckTypeId: PIPELINE_TYPE, rtId: rtId(1) };
    const start = { executionId, pipelineRtEntityId, triggerType: TriggerType.Event, startedAt: now };
    const end = { executionId, status: ExecutionStatus.Failed, completedAt: now, durationMs: 1 };
    await client.call('ReportExecutionStartAsync', start);
    await client.call('ReportExecutionEndAsync', { ...end, errorMessage: '😀'.slice(0, 1) });
    expect((await controller.state()).executions[executionId].end.errorMessage).toBe('\ufffd');

    await expect(client.call('ReportExecutionEndAsync', { ...end, durationMs: 1.5 })).rejects.toThrow(
      'refused',
    );
    await expect(controller.state()).rejects.toThrow('durationMs');
    await expect(client.call('NewerAsync' as any)).rejects.toMatchObject({ isUnknownMethod: true });
  });
});
