# More than one replica needs a broker. Ignored when KEDA scales.
replicas: 1
# The OctoMesh operator's name for `replicas`. It wins if it is set.
replicaCount: null

image:
  # Goes before the repository.
  privateRegistry: ''
  repository: dataflow-host
  # The default is the chart's appVersion.
  tag: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Give one of the two, or neither for an adapter that takes its pipelines from OctoMesh's controller.
dataflows:
  # A ConfigMap whose keys are DataFlow and pipeline files. The host reloads when it changes.
  existingConfigMap: ''
  # File name to content. A change rolls the pods.
  files: {}

# What the OctoMesh operator passes to an adapter. Values of the operator that are not listed here are ignored.
communicationControllerServiceUri: ''
tenantId: ''
# Quote it, since it may be all digits.
adapterRtId: ''
# Wins over broker.instancePrefix.
instancePrefix: ''
authUri: ''
additionalValidIssuers: []
serviceAccountClientId: ''
# The broker, unless broker.urlSecret is set.
clusterDependencies: { rabbitMqHost: '', rabbitMqUser: '' }
# Each is a text, or { valueFrom: { secretKeyRef: { name, key } } }:
# serviceAccountClientSecret, rabbitmq (the broker's password), and rootCa (PEM text of a private authority).
secrets: {}

# Publishes the HTTP triggers of `tenantId` at the host of `publicUri`. The console and the metrics stay inside.
publicUri: ''
ingress:
  enabled: false
  className: ''
  # With true, the certificate is in the Secret <name>-tls. A list is taken as the ingress's own `tls`.
  tls: false
  annotations: {}

# Without a broker, pipelines talk in-process and the state lives on a volume: see `persistence`.
broker:
  # Holds the URL, such as amqps://user:password@rabbitmq:5671/vhost.
  urlSecret: { name: '', key: url }
  # Holds the PEM certificate of a private authority.
  caSecret: { name: '', key: ca.crt }
  # OctoMesh's prefix of all broker names.
  instancePrefix: default

# Holds the token for the console and the API. Without it only probes and metrics answer.
tokenSecret: { name: '', key: token }

# How long a stopping pod waits for its runs. The grace period follows from it.
shutdownTimeoutSeconds: 25

# DATAFLOW_* settings and the ${VARIABLES} of DataFlow files, as in a pod's spec.
env: []
envFrom: []
extraVolumes: []
extraVolumeMounts: []

# For an edge site: sends wait on the volume while the broker is away. Needs a broker, and exactly one replica.
outbox:
  enabled: false
  # The outbox's file can be twice as large as its messages, so keep this under half of persistence.size.
  megabytes: 400

# Used without a broker, and with an outbox. The claim outlives the release, since it holds messages.
persistence:
  existingClaim: ''
  storageClass: ''
  size: 1Gi

service:
  type: ClusterIP
  port: 80
  # For triggers with a port of their own, such as { name: rpc, port: 20000 }.
  extraPorts: []

resources:
  requests: { cpu: 100m, memory: 256Mi }
  limits: { memory: 1Gi }

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  seccompProfile: { type: RuntimeDefault }
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: { drop: [ALL] }

# Applies when there can be several replicas.
disruptionBudget:
  enabled: true
  maxUnavailable: 1

keda:
  enabled: false
  minReplicas: 1
  maxReplicas: 10
  # One more replica for each this many waiting events.
  eventsPerReplica: 1000
  # The pipelines whose event queues count, each as { tenantId: windpark, rtId: '67e132d6477e78e980bbb512' }.
  pipelines: []
  # KEDA takes one URL. Give it its own if the broker's secret lists several.
  urlSecret: { name: '', key: url }

serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
