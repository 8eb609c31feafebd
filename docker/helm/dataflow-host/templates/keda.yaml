{{- if .Values.keda.enabled }}
{{- $name := include "dataflow-host.name" . }}
{{- $url := empty .Values.keda.urlSecret.name | ternary .Values.broker.urlSecret .Values.keda.urlSecret }}
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  {{- include "dataflow-host.metadata" . | nindent 2 }}
spec:
  secretTargetRef:
    - { parameter: host, name: {{ $url.name | quote }}, key: {{ $url.key | quote }} }
    {{- with .Values.broker.caSecret }}
    {{- if .name }}
    - { parameter: ca, name: {{ .name | quote }}, key: {{ .key | quote }} }
  configMapTargetRef:
    - { parameter: tls, name: {{ $name }}-keda, key: tls }
---
# KEDA uses the certificate only if its authentication also says this.
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}-keda
  namespace: {{ $.Release.Namespace | quote }}
  labels:
    {{- include "dataflow-host.labels" $ | nindent 4 }}
data: { tls: enable }
    {{- end }}
    {{- end }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  # KEDA allows 54 characters, since it puts "keda-hpa-" before them.
  name: {{ gt (len $name) 54 | ternary (printf "%s-%s" (trunc 45 $name) (sha256sum $name | trunc 8)) $name }}
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "dataflow-host.labels" . | nindent 4 }}
spec:
  scaleTargetRef: { name: {{ $name }} }
  minReplicaCount: {{ int .Values.keda.minReplicas }}
  maxReplicaCount: {{ int .Values.keda.maxReplicas }}
  triggers:
    {{- range .Values.keda.pipelines }}
    - type: rabbitmq
      authenticationRef: { name: {{ $name }} }
      metadata:
        queueName: {{ printf "%s-octo::com::pipeline-data-event-%s-%s" (include "dataflow-host.instancePrefix" $) .tenantId .rtId | lower | quote }}
        mode: QueueLength
        value: {{ int $.Values.keda.eventsPerReplica | quote }}
    {{- end }}
{{- end }}
