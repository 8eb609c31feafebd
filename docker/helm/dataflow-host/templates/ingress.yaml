{{- if .Values.ingress.enabled }}
{{- $name := include "dataflow-host.name" . }}
{{- $host := (urlParse .Values.publicUri).hostname }}
{{- $tenant := toString .Values.tenantId }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "dataflow-host.metadata" . | nindent 2 }}
  {{- with .Values.ingress.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tls }}
  tls: {{ kindIs "slice" . | ternary . (list (dict "hosts" (list $host) "secretName" (printf "%s-tls" $name))) | toJson }}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          {{- range list $tenant (lower $tenant) | uniq }}
          - path: {{ printf "/%s" . | quote }}
            pathType: Prefix
            backend: { service: { name: {{ $name }}, port: { name: http } } }
          {{- end }}
{{- end }}
