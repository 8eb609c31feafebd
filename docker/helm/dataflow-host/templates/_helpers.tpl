{{/* OctoMesh looks for an adapter's Service under the name of its release. */}}
{{- define "dataflow-host.name" -}}
{{- or (contains .Chart.Name .Release.Name) (include "dataflow-host.isAdapter" . | empty | not) | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "dataflow-host.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "dataflow-host.labels" -}}
{{ include "dataflow-host.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ .Chart.Name }}-{{ .Chart.Version }}
{{- end }}

{{- define "dataflow-host.metadata" -}}
name: {{ include "dataflow-host.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "dataflow-host.labels" . | nindent 2 }}
{{- end }}

{{/* Not empty if the pipelines come from OctoMesh's controller. A host that is given files never asks it. */}}
{{- define "dataflow-host.isAdapter" -}}
{{- if and .Values.communicationControllerServiceUri (not (or .Values.dataflows.existingConfigMap .Values.dataflows.files)) }}true{{ end }}
{{- end }}

{{- define "dataflow-host.hasBroker" -}}
{{- if or .Values.broker.urlSecret.name .Values.clusterDependencies.rabbitMqHost }}true{{ end }}
{{- end }}

{{/* Not empty if the state folder holds what must outlive the pod. */}}
{{- define "dataflow-host.keepsState" -}}
{{- if or .Values.outbox.enabled (not (include "dataflow-host.hasBroker" .)) }}true{{ end }}
{{- end }}

{{- define "dataflow-host.instancePrefix" -}}
{{- .Values.instancePrefix | default .Values.broker.instancePrefix }}
{{- end }}

{{- define "dataflow-host.replicas" -}}
{{- kindIs "invalid" .Values.replicaCount | ternary .Values.replicas .Values.replicaCount | int }}
{{- end }}

{{/* Not empty if there can be more than one pod. */}}
{{- define "dataflow-host.isReplicated" -}}
{{- if or .Values.keda.enabled (gt (include "dataflow-host.replicas" . | int) 1) }}true{{ end }}
{{- end }}

{{- define "dataflow-host.check" -}}
{{- if and (include "dataflow-host.isReplicated" .) (not (include "dataflow-host.hasBroker" .)) }}
  {{- fail "Several replicas need a broker, or each would read the same sources. Set broker.urlSecret.name." }}
{{- end }}
{{- if and .Values.outbox.enabled (or (include "dataflow-host.isReplicated" .) (not (include "dataflow-host.hasBroker" .))) }}
  {{- fail "An outbox needs a broker to send to, and belongs to one replica." }}
{{- end }}
{{- if include "dataflow-host.isAdapter" . }}
  {{- if not (and .Values.tenantId .Values.adapterRtId) }}
    {{- fail "An adapter needs tenantId and adapterRtId." }}
  {{- end }}
{{- else if eq (empty .Values.dataflows.existingConfigMap) (empty .Values.dataflows.files) }}
  {{- fail "Set either dataflows.existingConfigMap or dataflows.files, or communicationControllerServiceUri for an adapter." }}
{{- end }}
{{- if and .Values.keda.enabled (not (or .Values.keda.urlSecret.name .Values.broker.urlSecret.name)) }}
  {{- fail "KEDA needs the broker's URL. Set keda.urlSecret.name." }}
{{- end }}
{{- if and .Values.ingress.enabled (not (and .Values.publicUri .Values.tenantId)) }}
  {{- fail "The ingress needs publicUri and tenantId." }}
{{- end }}
{{- if and .Values.keda.enabled (not .Values.keda.pipelines) }}
  {{- fail "KEDA needs a queue to watch. Set keda.pipelines." }}
{{- end }}
{{- if gt (int .Values.keda.minReplicas) (int .Values.keda.maxReplicas) }}
  {{- fail "keda.minReplicas is above keda.maxReplicas." }}
{{- end }}
{{- $ownValues := dict "DATAFLOW_SHUTDOWN_TIMEOUT" "shutdownTimeoutSeconds" "DATAFLOW_INSTANCE_PREFIX" "broker.instancePrefix" "DATAFLOW_BROKER_URL" "broker.urlSecret" "DATAFLOW_PORT" "service.port" "DATAFLOW_OUTBOX" "outbox.enabled" }}
{{- range .Values.env }}
  {{- if hasKey $ownValues .name }}
    {{- fail (printf "Set %s instead of %s in env: the rest of the chart depends on it." (get $ownValues .name) .name) }}
  {{- end }}
{{- end }}
{{- end }}
