{{- if .Values.dataflows.files }}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "dataflow-host.metadata" . | nindent 2 }}
data:
  {{- range $file, $text := .Values.dataflows.files }}
  {{ toJson $file }}: {{ toJson $text }}
  {{- end }}
{{- end }}
