apiVersion: v1
kind: Service
metadata:
  {{- include "dataflow-host.metadata" . | nindent 2 }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "dataflow-host.selector" . | nindent 4 }}
  ports:
    - { name: http, port: {{ int .Values.service.port }}, targetPort: http }
    {{- range .Values.service.extraPorts }}
    - { name: {{ .name | quote }}, port: {{ int .port }} }
    {{- end }}
