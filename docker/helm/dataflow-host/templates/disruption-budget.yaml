{{- if and .Values.disruptionBudget.enabled (include "dataflow-host.isReplicated" .) }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "dataflow-host.metadata" . | nindent 2 }}
spec:
  maxUnavailable: {{ .Values.disruptionBudget.maxUnavailable }}
  # A broker outage makes every pod unready, which must not block a node's drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "dataflow-host.selector" . | nindent 6 }}
{{- end }}
