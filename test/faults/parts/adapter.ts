import { setTimeout as sleep } from 'node:timers/promises';
import { holderAmong, spawnAdapter, yamlOf } from '../../interop/adapter-host';
import { startController } from '../../interop/controller';
import { ON_DATA, setTrue } from '../../interop/data-flow';
import { rtId, TENANT } from '../../interop/names';
import { startPeer } from '../../interop/peer';
import { eventually, type Host, startRabbitMq, waitFor } from '../../support';
import { audit, startLedger } from '../ledger';
import type { Findings, Part } from '../part';

const [WORKER, PROBE] = [rtId(1), rtId(2)];
const ROUNDS = 3;
const TOKEN_SECONDS = 3;
const BACK_ONLINE_SECONDS = 15;
const ONLINE_TIMEOUT_MS = 60_000;

export const adapterPart: Part = {
  name: 'adapter',
  title: 'Three replicas of an OctoMesh adapter under load, with kills, restarts and tokens that expire',
  async run({ scale }) {
    const broker = await startRabbitMq();
    const [url, ledger] = [await broker.newVhost(), await startLedger()];
    const deployment = (version: number) => ({
      pipelines: [
        { rtId: WORKER, yaml: yamlOf(ON_DATA, ledger.node('runs', `v${version}`)) },
        {
          rtId: PROBE,
          yaml: yamlOf(
            { type: 'FromHttpRequest@1', method: 'Post', path: '/probe' },
            setTrue(`$.v${version}`),
          ),
        },
      ],
    });
    let version = 0;
    let controller = await startController({ deployment: deployment(version), tokenSeconds: TOKEN_SECONDS });
    const startReplica = async () => {
      const host = await spawnAdapter(controller, { DATAFLOW_BROKER_URL: url });
      return host.ready().then(() => host);
    };
    let replicas = await Promise.all([startReplica(), startReplica(), startReplica()]);
    const peer = await startPeer({ url });
    const load = peer.load({
      to: WORKER,
      kind: 'queue',
      value: '{}',
      inFlight: 4,
      pauseMs: 10,
      numbered: true,
    });

    /** Each causes its fault, and resolves at the moment from which the adapter could be back. */
    const faults: Record<string, () => Promise<unknown>> = {
      'The holder is killed': async () => {
        const holder = await eventually(() => holderAmong(replicas));
        replicas = replicas.filter((host) => host !== holder);
        await holder.kill();
      },
      'The holder freezes until another has taken over': async () => {
        const [holder, { registrations }] = [
          await eventually(() => holderAmong(replicas)),
          await controller.state(),
        ];
        holder.process.kill('SIGSTOP');
        void controller
          .until((now) => now.registrations > registrations, ONLINE_TIMEOUT_MS)
          .finally(() => holder.process.kill('SIGCONT'));
      },
      'The broker restarts': () => broker.restart(),
      'The controller is away until the token has expired': async () => {
        await controller.child.kill();
        await sleep(TOKEN_SECONDS * 1000);
        controller = await controller.startAgain();
      },
      'The tenant is updated': async () => {
        await controller.beginTenantUpdate();
        await sleep(1000);
        await controller.endTenantUpdate();
      },
    };
    const { rows, violations }: Findings = { rows: [], violations: [] };
    const rounds = Math.ceil(ROUNDS * scale);
    for (const [fault, cause] of Object.entries(faults)) {
      let longest = 0;
      for (let round = 0; round < rounds; round++) {
        const before = { controller, ...(await controller.state()) };
        await cause();
        const since = performance.now();
        const earlier = controller === before.controller ? before.registrations : 0;
        await controller.until(
          (now) => now.registrations > earlier && now.adapterState === 'Configured',
          ONLINE_TIMEOUT_MS,
        );
        longest = Math.max(longest, (performance.now() - since) / 1000);

        if (replicas.length < 3) replicas.push(await startReplica());
        await Promise.all(replicas.map((host) => host.ready()));
        await controller.until(({ openConnections }) => openConnections === 1);
        const result = await controller.deploy(deployment(++version));
        const current = await Promise.all(replicas.map((host) => runsVersion(host, version)));
        if (!result.isSuccess || current.includes(false))
          violations.push(
            `${fault}: the next deployment gave ${JSON.stringify(result)}, and reached ${current}`,
          );
      }
      rows.push({ Fault: fault, Times: rounds, 'Longest offline (s)': longest });
      if (longest > BACK_ONLINE_SECONDS)
        violations.push(`${fault}: offline for over ${BACK_ONLINE_SECONDS} s`);
    }

    await peer.stopLoad();
    const { sent, failures } = await load;
    const unconfirmed = new Set(failures.map(({ n }) => n));
    const confirmed = Array.from({ length: sent }, (_, index) => index + 1).filter(
      (n) => !unconfirmed.has(n),
    );
    const outcome = () => audit(confirmed, ledger.numbers('runs'));
    await waitFor(() => outcome().lost.length === 0, { intervalMs: 250 }).catch(() => {});
    const { lost, duplicates } = outcome();
    rows.push({
      Fault: 'All together',
      Events: confirmed.length,
      Lost: lost.length,
      Repeated: duplicates.length,
    });
    if (lost.length > 0) violations.push(`These events are lost: ${lost.slice(0, 20)}`);
    return { rows, violations };
  },
};

async function runsVersion(host: Host, version: number): Promise<boolean> {
  const response = await host.fetch(`/${TENANT}/probe`, { method: 'POST' });
  return `v${version}` in ((await response.json()) as object);
}
