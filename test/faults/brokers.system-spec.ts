import { join } from 'node:path';
import { onEvent, writeDataflow } from '../e2e/dataflow-files';
import { eventually, spawnHost, startProxy, startRabbitMq, tempFolder, waitFor } from '../support';
import { startReplica } from './hosts';
import { audit, startLedger } from './ledger';
import { gatewayPipelines, Traffic } from './traffic';

it("fails over between amqps hosts of Debian's RabbitMQ 3, with a private CA and a login from files", async () => {
  const [broker, ledger] = [
    await startRabbitMq({ installation: 'rabbitmq-3', tls: true }),
    await startLedger(),
  ];
  const { protocol, hostname } = new URL(broker.tls.url);
  const { username, password, pathname } = new URL(await broker.newVhost({ restrictedUser: true }));
  const proxies = [await startProxy(broker.tls.port), await startProxy(broker.tls.port)];
  const urls = proxies.map(({ port }) => `${protocol}//${hostname}:${port}${pathname}`).join();
  const secrets = tempFolder({ username: `${username}\n`, password: `${password}\n` });
  const login = {
    DATAFLOW_BROKER_USERNAME_FILE: join(secrets, 'username'),
    DATAFLOW_BROKER_PASSWORD_FILE: join(secrets, 'password'),
  };
  const file = writeDataflow({ ...gatewayPipelines('S', 'S'), S: [onEvent, ledger.node('runs', 'replica')] });

  const distrustful = await spawnHost(['run', file, '--broker', urls], login);
  await distrustful.waitForLog('certificate');
  expect(await distrustful.isReady()).toBe(false);
  await distrustful.stop();

  const env = { ...login, DATAFLOW_BROKER_CA_FILE: broker.tls.caFile };
  const hosts = await Promise.all(['IJ', 'S'].map((only) => startReplica(file, urls, only, env)));
  const traffic = new Traffic(hosts[0], 1);
  await waitFor(() => traffic.confirmed.length > 0 && traffic.answered.length > 0);

  await proxies[0].close();
  const [confirmed, answered] = [traffic.confirmed.length, traffic.answered.length];
  await waitFor(() => traffic.confirmed.length > confirmed + 20 && traffic.answered.length > answered + 3);
  await traffic.stop();

  expect(traffic.violations).toEqual([]);
  await eventually(() => expect(audit(traffic.confirmed, ledger.numbers('runs')).lost).toEqual([]));
  for (const host of [distrustful, ...hosts]) expect(host.stderr).not.toContain(password);
}, 180_000);
