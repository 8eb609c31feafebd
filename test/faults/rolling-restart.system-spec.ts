import { call, idOf, onEvent, send, writeDataflow } from '../e2e/dataflow-files';
import { startPeer } from '../interop/peer';
import { eventually, newVhost, waitFor } from '../support';
import { FLOW, setAsideReasons, startReplica } from './hosts';
import { audit, FLAWLESS, startLedger } from './ledger';
import { gatewayPipelines, Traffic } from './traffic';

it('restarts every replica under load with nothing lost, run twice or failed', async () => {
  const [broker, ledger] = [await newVhost(), await startLedger()];
  // G runs on the gateway, so each call of it leaves the replica and comes back to any of them.
  const dataflowFor = (name) =>
    writeDataflow({
      ...gatewayPipelines('R', 'C'),
      G: [onEvent, call('D')],
      R: [onEvent, call('G'), send('S')],
      S: [onEvent, ledger.node('events', name, 20)],
      C: [onEvent, ledger.node('commands', name, 20), call('G'), call('D')],
      N: [onEvent, ledger.node('dotnet', name, 20), call('G'), call('D')],
      D: [onEvent, ledger.node('nested', name)],
    });
  const start = (name) => startReplica(dataflowFor(name), broker, 'RSCND');
  const [gateway, peer, ...replicas] = await Promise.all([
    startReplica(dataflowFor('gateway'), broker, 'IJG'),
    startPeer({ url: broker, ...FLOW }),
    ...['old0', 'old1', 'old2'].map(start),
  ]);
  const isWorking = (name) =>
    waitFor(() =>
      ['events', 'commands', 'dotnet'].every((book) =>
        ledger.entries(book).some(({ replica }) => replica === name),
      ),
    );

  const traffic = new Traffic(gateway, 2);
  const plan = { to: idOf('N'), kind: 'command', value: '{}', inFlight: 8, numbered: true } as const;
  const calls = peer.load({ ...plan, pauseMs: 50 });
  for (const [index, replica] of replicas.entries()) {
    await isWorking(`old${index}`);
    expect((await replica.stop()).code).toBe(0);
    expect(replica.logLines(/"level":"(warn|error)"/)).toEqual([]);
    await start(`new${index}`);
    await isWorking(`new${index}`);
  }
  await Promise.all([traffic.stop(), peer.stopLoad()]);
  const { sent, failures } = await calls;

  expect([...traffic.violations, ...traffic.failed, ...failures]).toEqual([]);
  await eventually(() => expect(audit(traffic.confirmed, ledger.numbers('events'))).toEqual(FLAWLESS));
  expect(audit(traffic.answered, ledger.numbers('commands'))).toEqual(FLAWLESS);
  expect(audit([], ledger.numbers('dotnet'))).toEqual(FLAWLESS);
  expect(ledger.entries('dotnet')).toHaveLength(sent);
  expect(ledger.entries('nested')).toHaveLength(
    traffic.confirmed.length + 2 * (traffic.answered.length + sent),
  );
  expect(await setAsideReasons(dataflowFor('nobody'), broker)).toEqual([]);
}, 180_000);
