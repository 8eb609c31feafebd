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

export async function helm(args: string[], values: object): Promise<string> {
  return run(await requireProgram('helm'), [...args, CHART, '--values', '-'], {
    input: JSON.stringify(values),
  });
}

/** The manifests of a release named `wind`, by kind. Of two of a kind it is the first. */
export async function render(values: object): Promise<Record<string, any>> {
  const manifests = parseAllDocuments(await helm(['template', 'wind'], values)).map((text) => text.toJS());
  return Object.fromEntries(manifests.reverse().map((manifest) => [manifest.kind, manifest]));
}
