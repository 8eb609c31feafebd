import { readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HandBackError } from '@dataflow-host/common';
import { tempFolder, toArray } from '../../../test/support';
import { hubContract } from './contract.shared-spec';
import { AUTO, echo, MANY, message, newPipeline, useHubs } from './fixture.shared-spec';
import { orderingContract } from './ordering.shared-spec';

describe('the in-process hub keeps the contract', () =>
  hubContract(async () => ({ stateDir: tempFolder() })));

describe('without a broker', () => orderingContract(async () => ({ stateDir: tempFolder() })));

describe('the in-process hub', () => {
  const hubs = useHubs();
  const pipeline = newPipeline();
  const fail = () => Promise.reject(new Error('boom'));

  it('hands an event back to its sender', async () => {
    const hub = await hubs.open();
    hub.transport.onEvent(pipeline, () => Promise.reject(new HandBackError('later')), MANY);
    await expect(hub.transport.sendEvent(pipeline, message(1), AUTO)).rejects.toThrow(HandBackError);
    expect(await toArray(hub.setAside.list(pipeline))).toEqual([]);
  });

  it('leaves a failed event with its sender when the state folder cannot be written', async () => {
    const hub = await hubs.open({ stateDir: join(tempFolder({ file: '' }), 'file') });
    hub.transport.onEvent(pipeline, fail, MANY);
    await expect(hub.transport.sendEvent(pipeline, message(1), AUTO)).rejects.toThrow(
      /cannot be set aside: ENOTDIR/,
    );
  });

  it('does not grow the stack along a chain of sends', async () => {
    const hub = await hubs.open();
    const next = jest.fn(async ({ hops }) => {
      if (hops < 20_000) await hub.transport.sendEvent(pipeline, message(1, { hops: hops + 1 }), AUTO);
    });
    hub.transport.onEvent(pipeline, next, MANY);
    await hub.transport.sendEvent(pipeline, message(1), AUTO);
    expect(next).toHaveBeenCalledTimes(20_000);
  });

  it('tells a handler who waits for it', async () => {
    const hub = await hubs.open();
    const handler = jest.fn(echo);
    hub.transport.onCommand(pipeline, handler, MANY);
    await hub.transport.sendCommand(pipeline, message(1, { awaitedBy: ['a', 'b'] }), 1000);
    expect(handler.mock.calls[0]![0].awaitedBy).toEqual(['a', 'b']);
  });

  it('keeps ids from leading out of the state folder, and makes it only when needed', async () => {
    const root = tempFolder();
    const hub = await hubs.open({ stateDir: join(root, 'state') });
    const odd = { tenantId: '../..', dataFlowRtId: '..', pipelineRtId: '/x' };
    await hub.transport.statistics(odd);
    expect(readdirSync(root)).toEqual([]);
    await hub.setAside.add(odd, { kind: 'run', value: '1', reason: 'boom' });
    await hub.coordination.state(odd, '../../../y').write('text');
    expect(readdirSync(root)).toEqual(['state']);
  });

  it('lists a damaged file beside the others', async () => {
    const hub = await hubs.open();
    await hub.setAside.add(pipeline, { kind: 'run', value: '1', reason: 'boom' });
    const [{ place }] = await toArray(hub.setAside.list(pipeline));
    writeFileSync(join(dirname(place), '0.json'), '{"version":2}');
    expect(await toArray(hub.setAside.list(pipeline))).toMatchObject([
      { kind: 'skipped', reason: expect.stringContaining('format version is 2') },
      { kind: 'run', value: '1' },
    ]);
  });
});
