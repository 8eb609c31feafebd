import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { version } from '../../package.json';
import { runCli } from '../support';
import { CHART, EVERYTHING, helm, OPERATOR, render, SMALLEST } from './chart';

const podOf = (manifests) => manifests.Deployment.spec.template.spec;
const envOf = (manifests) =>
  Object.fromEntries(podOf(manifests).containers[0].env.map(({ name, value }) => [name, value]));
const volumeOf = (manifests, name) => podOf(manifests).volumes.find((volume) => volume.name === name);
const WITH_BROKER = { ...SMALLEST, broker: { urlSecret: { name: 'rabbit' } } };

describe('the Helm chart', () => {
  let smallest, everything;
  beforeAll(async () => {
    [smallest, everything] = await Promise.all([render(SMALLEST), render(EVERYTHING)]);
  });

  it('passes a strict lint', async () => {
    expect(await helm(['lint', '--strict'], EVERYTHING)).toContain('0 chart(s) failed');
  });

  it("deploys the package's version", () => {
    expect(parse(readFileSync(join(CHART, 'Chart.yaml'), 'utf8')).appVersion).toBe(version);
    expect(podOf(smallest).containers[0].image).toBe(`dataflow-host:${version}`);
  });

  it('keeps the state of a host without a broker on a volume that one pod uses', () => {
    expect(Object.keys(smallest).sort()).toEqual(['Deployment', 'PersistentVolumeClaim', 'Service']);
    expect(smallest.Deployment.spec).toMatchObject({ replicas: 1, strategy: { type: 'Recreate' } });
    expect(volumeOf(smallest, 'state').persistentVolumeClaim.claimName).toBe(
      smallest.PersistentVolumeClaim.metadata.name,
    );
  });

  it('keeps an outbox on a volume that one pod uses', async () => {
    const edge = await render({ ...WITH_BROKER, outbox: { enabled: true } });
    expect(edge.Deployment.spec.strategy).toEqual({ type: 'Recreate' });
    expect(volumeOf(edge, 'state').persistentVolumeClaim.claimName).toBe(
      edge.PersistentVolumeClaim.metadata.name,
    );
    expect(envOf(edge)).toMatchObject({ DATAFLOW_OUTBOX: 'true', DATAFLOW_OUTBOX_MEGABYTES: '400' });
    await expect(render({ ...WITH_BROKER, outbox: { enabled: true }, replicas: 2 })).rejects.toThrow(
      'one replica',
    );
  });

  it('rolls several replicas one by one, within a disruption budget', async () => {
    const { Deployment, PodDisruptionBudget, PersistentVolumeClaim } = await render({
      ...WITH_BROKER,
      replicas: 3,
    });
    expect(Deployment.spec).toMatchObject({
      replicas: 3,
      strategy: { rollingUpdate: { maxUnavailable: 0 } },
    });
    expect(PodDisruptionBudget.spec).toMatchObject({ maxUnavailable: 1, selector: Deployment.spec.selector });
    expect(PersistentVolumeClaim).toBeUndefined();
  });

  it('gives a pod longer to stop than the host takes', () => {
    for (const manifests of [smallest, everything]) {
      const { terminationGracePeriodSeconds, containers } = podOf(manifests);
      const preStop = Number(containers[0].lifecycle.preStop.exec.command[1]);
      expect(terminationGracePeriodSeconds).toBeGreaterThan(
        preStop + Number(envOf(manifests).DATAFLOW_SHUTDOWN_TIMEOUT),
      );
    }
    expect(envOf(everything).DATAFLOW_SHUTDOWN_TIMEOUT).toBe('120');
  });

  it('probes a container that is not root and cannot write to its image', () => {
    expect(podOf(smallest)).toMatchObject({
      securityContext: { runAsNonRoot: true },
      enableServiceLinks: false,
    });
    expect(podOf(smallest).containers[0]).toMatchObject({
      securityContext: { readOnlyRootFilesystem: true, capabilities: { drop: ['ALL'] } },
      livenessProbe: { httpGet: { path: '/healthz/live' } },
      readinessProbe: { httpGet: { path: '/healthz/ready' } },
    });
  });

  it('sets only variables that the host reads', async () => {
    const { stdout } = await runCli(['run', '--help']);
    const names = Object.keys({ ...envOf(smallest), ...envOf(everything) });
    expect(stdout.match(/DATAFLOW_\w+/g)).toEqual(
      expect.arrayContaining(names.filter((name) => name !== 'SFTP_HOST')),
    );
  });

  it('mounts each secret where its variable points', () => {
    const { mountPath } = podOf(everything).containers[0].volumeMounts.find(({ name }) => name === 'secrets');
    const fileOf = Object.fromEntries(
      volumeOf(everything, 'secrets').projected.sources.map(({ secret }) => [
        secret.name,
        `${mountPath}/${secret.items[0].path}`,
      ]),
    );
    expect(envOf(everything)).toMatchObject({
      DATAFLOW_BROKER_URL_FILE: fileOf.rabbit,
      DATAFLOW_BROKER_CA_FILE: fileOf['rabbit-ca'],
      DATAFLOW_TOKEN_FILE: fileOf.console,
    });
  });

  it('passes DataFlow files on unchanged, and rolls the pods when they change', async () => {
    expect(everything.ConfigMap.data).toEqual(EVERYTHING.dataflows.files);
    expect(volumeOf(everything, 'dataflows').configMap.name).toBe(everything.ConfigMap.metadata.name);
    const changed = await render({ ...EVERYTHING, dataflows: { files: { 'dataflow.yaml': 'name: B' } } });
    expect(changed.Deployment.spec.template.metadata).not.toEqual(
      everything.Deployment.spec.template.metadata,
    );
  });

  it("leaves the number of replicas to KEDA, which watches the pipeline's event queue", () => {
    expect(everything.Deployment.spec.replicas).toBeUndefined();
    expect(everything.ScaledObject.spec.scaleTargetRef.name).toBe(everything.Deployment.metadata.name);
    expect(everything.ScaledObject.spec.triggers[0].metadata.queueName).toBe(
      'prod-octo::com::pipeline-data-event-windpark-67e132d6477e78e980bbb512',
    );
    expect(everything.TriggerAuthentication.spec.secretTargetRef).toEqual([
      { parameter: 'host', name: 'rabbit', key: 'url' },
      { parameter: 'ca', name: 'rabbit-ca', key: 'ca.crt' },
    ]);
  });

  it("keeps the name of KEDA's object within its limit, and apart from that of a similar release", async () => {
    const releases = await Promise.all(['a', 'b'].map((end) => render(EVERYTHING, 'x'.repeat(52) + end)));
    const [first, second] = releases.map(({ ScaledObject }) => ScaledObject.metadata.name);
    expect(first).toHaveLength(54);
    expect(first).not.toBe(second);
    expect(releases[0].ScaledObject.spec.scaleTargetRef.name).toBe(releases[0].Deployment.metadata.name);
  });

  it("makes an adapter of the OctoMesh operator's values", async () => {
    const adapter = await render(OPERATOR);
    const [{ args, image, env }] = podOf(adapter).containers;
    expect([args, image]).toEqual([['run'], `registry.example/dataflow-host:${version}`]);
    expect(Object.keys(adapter).sort()).toEqual(['Deployment', 'Ingress', 'Secret', 'Service']);
    expect(envOf(adapter)).toMatchObject({
      OCTO_ADAPTER__COMMUNICATIONCONTROLLERSERVICESURI: 'https://controller.example',
      OCTO_ADAPTER__DEDICATEDTENANTID: 'WindPark',
      OCTO_ADAPTER__ADAPTERRTID: OPERATOR.adapterRtId,
      OCTO_ADAPTER__ISSUERURI: 'https://identity.example',
      OCTO_ADAPTER__ADDITIONALVALIDISSUERS__0: 'https://login.example',
      OCTO_ADAPTER__CLIENTID: OPERATOR.serviceAccountClientId,
      OCTO_ADAPTER__BROKERHOST: 'rabbitmq',
      OCTO_ADAPTER__BROKERUSERNAME: 'octo',
      DATAFLOW_INSTANCE_PREFIX: 'staging',
      NODE_EXTRA_CA_CERTS: '/etc/dataflow-host/root_ca',
    });
    expect(env.filter(({ valueFrom }) => valueFrom)).toEqual([
      {
        name: 'OCTO_ADAPTER__BROKERPASSWORD',
        valueFrom: { secretKeyRef: { name: 'wind', key: 'rabbitmq' } },
      },
      { name: 'OCTO_ADAPTER__CLIENTSECRET', ...OPERATOR.secrets.serviceAccountClientSecret },
    ]);
    expect(adapter.Secret.data).toEqual({ rabbitmq: btoa(OPERATOR.secrets.rabbitmq) });
    expect(volumeOf(adapter, 'secrets').projected.sources).toEqual([
      { secret: { name: 'octo-secrets', items: [{ key: 'ca', path: 'root_ca' }] } },
    ]);
    expect(adapter.Service).toMatchObject({ metadata: { name: 'wind' }, spec: { ports: [{ port: 80 }] } });
    expect(adapter.Deployment.spec.template.metadata.labels['app.kubernetes.io/instance']).toBe('wind');
    expect(adapter.Ingress.spec).toMatchObject({
      ingressClassName: 'nginx',
      tls: [{ hosts: ['adapter.example'], secretName: 'wind-tls' }],
      rules: [{ host: 'adapter.example', http: { paths: [{ path: '/WindPark' }, { path: '/windpark' }] } }],
    });
  });

  it('lets the operator keep a sleeping adapter at no replicas', async () => {
    expect((await render({ ...OPERATOR, replicaCount: 0 })).Deployment.spec.replicas).toBe(0);
  });

  it('points Prometheus at the Service', () => {
    const { metadata, spec } = everything.ServiceMonitor;
    expect(metadata.labels.release).toBe('prometheus');
    expect(everything.Service.metadata.labels).toMatchObject(spec.selector.matchLabels);
    expect(spec.endpoints).toMatchObject([{ port: everything.Service.spec.ports[0].name, path: '/metrics' }]);
  });

  it.each([
    ['replicas without a broker', { ...SMALLEST, replicas: 2 }, 'Several replicas need a broker'],
    ['KEDA without a broker', { ...SMALLEST, keda: EVERYTHING.keda }, 'Several replicas need a broker'],
    ['KEDA without a queue', { ...WITH_BROKER, keda: { enabled: true } }, 'Set keda.pipelines'],
    ['no DataFlows', {}, 'Set either dataflows.existingConfigMap or dataflows.files'],
    ['a misspelt value', { ...SMALLEST, broker: { urlSecrets: {} } }, 'urlSecrets'],
    ['an adapter without an id', { ...OPERATOR, adapterRtId: '' }, 'needs tenantId and adapterRtId'],
    ['an id that YAML took for a number', { ...OPERATOR, adapterRtId: 67e22 }, 'adapterRtId'],
    [
      'a shutdown timeout that the grace period would miss',
      { ...SMALLEST, env: [{ name: 'DATAFLOW_SHUTDOWN_TIMEOUT', value: '600' }] },
      'Set shutdownTimeoutSeconds',
    ],
  ])('refuses %s', async (_, values, message) => {
    await expect(render(values)).rejects.toThrow(message);
  });
});
