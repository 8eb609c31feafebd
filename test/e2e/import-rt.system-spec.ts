import { join } from 'node:path';
import { stringify } from 'yaml';
import { newVhost, runCli, startHost, tempFolder } from '../support';

const id = (number) => `${number}`.padStart(24, '0');
const [EDGE, MESH] = [id(50), id(51)];

function entity(number, type, links, attributes) {
  return {
    rtId: id(number),
    ckTypeId: `System.Communication/${type}`,
    associations: [['System/ParentChild', id(100)], ...links].map(([roleId, targetRtId]) => ({
      roleId,
      targetRtId,
    })),
    attributes: Object.entries(attributes).map(([id, value]) => ({ id, value })),
  };
}

function pipeline(number, name, adapter, trigger, node, enabled = true) {
  return entity(number, 'Pipeline', [['System.Communication/Executes', adapter]], {
    'System/Name': name,
    'System/Enabled': enabled,
    'System.Communication/PipelineDefinition': stringify({
      triggers: [{ type: trigger }],
      transformations: [node],
    }),
  });
}

const TICK = 'FromPipelineTriggerEvent@1';
const entities = [
  pipeline(1, 'Sensor', EDGE, TICK, { type: 'ToPipelineDataEvent@1', targetPipelineRtId: id(2) }),
  pipeline(2, 'Store', MESH, 'FromPipelineDataEvent@1', { type: 'Logger@1', message: 'stored a reading' }),
  pipeline(3, 'Old', EDGE, TICK, { type: 'Logger@1', message: 'ran while disabled' }, false),
  entity(
    4,
    'PipelineTrigger',
    [1, 3].map((target) => ['System.Communication/Triggers', id(target)]),
    {
      'System.Bot/CronExpression': '* * * * * ?',
    },
  ),
];
const file = () => join(tempFolder({ 'model.yaml': stringify({ entities }) }), 'model.yaml');

describe('an ImportRt file', () => {
  it('fires its cron triggers, but not for a disabled pipeline', async () => {
    const host = await startHost(['run', file()]);
    await host.waitFor(() => host.logLines('stored a reading').length >= 2);
    expect(host.logLines('ran while disabled')).toEqual([]);
    await host.stop();
  });

  it("needs a broker to reach another adapter's pipeline", async () => {
    const exit = await runCli(['run', file(), '--once', '--adapter', EDGE], { cwd: tempFolder() });
    expect(exit).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Sensor sends to Store, which runs elsewhere'),
    });
  });

  it('is split between two hosts by adapter', async () => {
    const env = { DATAFLOW_BROKER_URL: await newVhost() };
    const [edge, mesh] = await Promise.all([
      startHost(['run', file(), '--adapter', EDGE], env),
      startHost(['run', file()], { ...env, OCTO_ADAPTER__ADAPTERRTID: MESH }),
    ]);
    await mesh.waitForLog('stored a reading');
    expect(edge.logLines('stored a reading')).toEqual([]);
  });
});
