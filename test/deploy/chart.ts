import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { PROJECT_ROOT, requireProgram, run } from '../support';

export const CHART = join(PROJECT_ROOT, 'docker/helm/dataflow-host');

export const SMALLEST = { dataflows: { existingConfigMap: 'flows' } };

export const EVERYTHING = {
  dataflows: { files: { 'dataflow.yaml': 'name: "{{ .Release.Name }} ${HOST}"\r\n\n  # <ü>\n' } },
  broker: { urlSecret: { name: 'rabbit' }, caSecret: { name: 'rabbit-ca' }, instancePrefix: 'Prod' },
  tokenSecret: { name: 'console' },
  shutdownTimeoutSeconds: 120,
  env: [{ name: 'SFTP_HOST', value: 'scada' }],
  envFrom: [{ secretRef: { name: 'sftp' } }],
  extraVolumes: [{ name: 'inbox', emptyDir: {} }],
  extraVolumeMounts: [{ name: 'inbox', mountPath: '/inbox' }],
  service: { extraPorts: [{ name: 'rpc', port: 20000 }] },
  keda: { enabled: true, pipelines: [{ tenantId: 'WindPark', rtId: '67E132D6477E78E980BBB512' }] },
  serviceMonitor: { enabled: true, labels: { release: 'prometheus' } },
  imagePullSecrets: [{ name: 'registry' }],
  nodeSelector: { pool: 'data' },
  podAnnotations: { team: 'data' },
};

const fromOperator = (key: string) => ({ valueFrom: { secretKeyRef: { name: 'octo-secrets', key } } });

/** What the OctoMesh operator passes, with some values that the chart has no use for. */
export const OPERATOR = {
  tenantId: 'WindPark',
  adapterRtId: '670000000000000000000002',
  communicationControllerServiceUri: 'https://controller.example',
  instancePrefix: 'staging',
  authUri: 'https://identity.example',
  additionalValidIssuers: ['https://login.example'],
  serviceAccountClientId: 'octo-pipeline-sa-670000000000000000000002',
  clusterDependencies: { rabbitMqHost: 'rabbitmq', rabbitMqUser: 'octo', mongodbHost: 'mongo' },
  secrets: {
    serviceAccountClientSecret: fromOperator('client'),
    rabbitmq: 'p@ss: "word"',
    rootCa: fromOperator('ca'),
    databaseUser: 'unused',
  },
  image: { privateRegistry: 'registry.example' },
  publicUri: 'https://adapter.example:8443/',
  ingress: { enabled: true, className: 'nginx', tls: true, annotations: { team: 'data' } },
  reportingServiceUri: 'https://reporting.example',
  dash0: { enabled: true },
};

export async function helm(args: string[], values: object): Promise<string> {
  return run(await requireProgram('helm'), [...args, CHART, '--values', '-'], {
    input: JSON.stringify(values),
  });
}

/** The manifests of a release, by kind. Of two of a kind it is the first. */
export async function render(values: object, release = 'wind'): Promise<Record<string, any>> {
  const manifests = parseAllDocuments(await helm(['template', release], values)).map((text) => text.toJS());
  return Object.fromEntries(manifests.reverse().map((manifest) => [manifest.kind, manifest]));
}
