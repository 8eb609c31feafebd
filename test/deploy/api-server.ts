import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { Child, createCertificates, freePort, isListening, LOOPBACK, run, tempFolder } from '../support';
import { EVERYTHING, helm, OPERATOR, SMALLEST } from './chart';

type Kubectl = (args: string[], input?: string) => Promise<string>;

async function startApiServer(): Promise<Kubectl> {
  const [etcdPort, peerPort, port] = [await freePort(), await freePort(), await freePort()];
  const [etcdUrl, peerUrl] = [etcdPort, peerPort].map((number) => `http://${LOOPBACK}:${number}`);
  const token = randomUUID();
  const cwd = tempFolder({ tokens: `${token},admin,admin,system:masters\n` });
  const { caFile, certFile, keyFile } = await createCertificates();
  await new Child(
    'etcd',
    [
      `--listen-client-urls=${etcdUrl}`,
      `--advertise-client-urls=${etcdUrl}`,
      `--listen-peer-urls=${peerUrl}`,
      `--initial-advertise-peer-urls=${peerUrl}`,
      `--initial-cluster=default=${peerUrl}`,
    ],
    { cwd },
  ).waitFor(() => isListening(etcdPort));
  const server = new Child(
    'kube-apiserver',
    [
      `--etcd-servers=${etcdUrl}`,
      `--bind-address=${LOOPBACK}`,
      `--advertise-address=${LOOPBACK}`,
      `--secure-port=${port}`,
      '--endpoint-reconciler-type=none',
      '--service-cluster-ip-range=10.0.0.0/24',
      `--tls-cert-file=${certFile}`,
      `--tls-private-key-file=${keyFile}`,
      '--token-auth-file=tokens',
      '--service-account-issuer=test',
      `--service-account-key-file=${keyFile}`,
      `--service-account-signing-key-file=${keyFile}`,
    ],
    { cwd },
  );
  const access = [
    `--server=https://${LOOPBACK}:${port}`,
    `--certificate-authority=${caFile}`,
    `--token=${token}`,
  ];
  const env = { PATH: process.env.PATH, HOME: cwd, KUBECONFIG: join(cwd, 'none') };
  const kubectl: Kubectl = (args, input = '') => run('kubectl', [...access, ...args], { env, input });
  await server.waitFor(() => kubectl(['get', '--raw=/readyz']), { timeoutMs: 120_000, intervalMs: 1000 });
  return kubectl;
}

/** Stands in for an operator's definition: the server checks such an object's metadata, but not its spec. */
function openDefinition(group: string, version: string, kind: string): string {
  const plural = `${kind.toLowerCase()}s`;
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return JSON.stringify({
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope: 'Namespaced',
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema }],
    },
  });
}

/** Has a real API server accept the chart's manifests, in a namespace that allows only restricted pods. */
export async function checkManifests(): Promise<void> {
  const kubectl = await startApiServer();
  const definitions = [
    openDefinition('keda.sh', 'v1alpha1', 'ScaledObject'),
    openDefinition('keda.sh', 'v1alpha1', 'TriggerAuthentication'),
    openDefinition('monitoring.coreos.com', 'v1', 'ServiceMonitor'),
  ];
  await kubectl(['create', '-f', '-'], definitions.join('\n'));
  await kubectl(['wait', '--for=condition=Established', 'crd', '--all']);
  await kubectl(['label', 'namespace', 'default', 'pod-security.kubernetes.io/warn=restricted']);

  const dryRun = async (values: object) =>
    kubectl(
      ['apply', '--dry-run=server', '--validate=strict', '--warnings-as-errors', '-f', '-'],
      await helm(['template', 'wind', '--namespace=default'], values),
    );
  for (const values of [SMALLEST, EVERYTHING, OPERATOR]) process.stdout.write(await dryRun(values));
  await assert.rejects(
    dryRun({ ...SMALLEST, securityContext: { allowPrivilegeEscalation: true } }),
    /PodSecurity/,
  );
}
