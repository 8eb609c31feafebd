{{- with include "dataflow-host.writtenSecrets" . }}
apiVersion: v1
kind: Secret
metadata:
  {{- include "dataflow-host.metadata" $ | nindent 2 }}
data:
  {{- trim . | nindent 2 }}
{{- end }}
