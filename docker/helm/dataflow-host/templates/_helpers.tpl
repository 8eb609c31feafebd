{{- define "dataflow-host.name" -}}
{{- contains .Chart.Name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name .Chart.Name) | trunc 63 | trimSuffix "-" }}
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

{{/* Not empty if there can be more than one pod. */}}
{{- define "dataflow-host.isReplicated" -}}
{{- if or .Values.keda.enabled (gt (int .Values.replicas) 1) }}true{{ end }}
{{- end }}

{{- define "dataflow-host.check" -}}
{{- if and (include "dataflow-host.isReplicated" .) (not .Values.broker.urlSecret.name) }}
  {{- fail "Several replicas need a broker, or each would read the same sources. Set broker.urlSecret.name." }}
{{- end }}
{{- if eq (empty .Values.dataflows.existingConfigMap) (empty .Values.dataflows.files) }}
  {{- fail "Set either dataflows.existingConfigMap or dataflows.files." }}
{{- end }}
{{- if and .Values.keda.enabled (not .Values.keda.pipelines) }}
  {{- fail "KEDA needs a queue to watch. Set keda.pipelines." }}
{{- end }}
{{- if gt (int .Values.keda.minReplicas) (int .Values.keda.maxReplicas) }}
  {{- fail "keda.minReplicas is above keda.maxReplicas." }}
{{- end }}
{{- $ownValues := dict "DATAFLOW_SHUTDOWN_TIMEOUT" "shutdownTimeoutSeconds" "DATAFLOW_INSTANCE_PREFIX" "broker.instancePrefix" "DATAFLOW_BROKER_URL" "broker.urlSecret" "DATAFLOW_PORT" "service.port" }}
{{- range .Values.env }}
  {{- if hasKey $ownValues .name }}
    {{- fail (printf "Set %s instead of %s in env: the rest of the chart depends on it." (get $ownValues .name) .name) }}
  {{- end }}
{{- end }}
{{- end }}
