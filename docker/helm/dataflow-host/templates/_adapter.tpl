{{/* Of the operator's secrets, those that were given as text, as the data of a Secret. */}}
{{- define "dataflow-host.writtenSecrets" -}}
{{- range $key, $value := pick .Values.secrets "serviceAccountClientSecret" "rabbitmq" "rootCa" }}
{{- if and $value (not (kindIs "map" $value)) }}
{{ $key }}: {{ kindIs "string" $value | ternary $value (toJson $value) | b64enc | quote }}
{{- end }}
{{- end }}
{{- end }}

{{/* Where one of the operator's secrets is, as JSON. Takes the context and the secret's key. */}}
{{- define "dataflow-host.secretKeyRef" -}}
{{- $value := get (first .).Values.secrets (last .) }}
{{- if kindIs "map" $value }}
{{- toJson $value.valueFrom.secretKeyRef }}
{{- else }}
{{- dict "name" (include "dataflow-host.name" (first .)) "key" (last .) | toJson }}
{{- end }}
{{- end }}

{{/* The operator's values as the variables of an adapter. */}}
{{- define "dataflow-host.adapterEnv" -}}
{{- $settings := dict
  "COMMUNICATIONCONTROLLERSERVICESURI" .Values.communicationControllerServiceUri
  "DEDICATEDTENANTID" .Values.tenantId
  "ADAPTERRTID" .Values.adapterRtId
  "ISSUERURI" .Values.authUri
  "CLIENTID" .Values.serviceAccountClientId
  "BROKERHOST" .Values.clusterDependencies.rabbitMqHost
  "BROKERUSERNAME" .Values.clusterDependencies.rabbitMqUser }}
{{- range $index, $issuer := .Values.additionalValidIssuers }}
{{- $_ := set $settings (printf "ADDITIONALVALIDISSUERS__%d" $index) $issuer }}
{{- end }}
{{- range $name, $value := $settings }}
{{- if $value }}
- { name: OCTO_ADAPTER__{{ $name }}, value: {{ quote $value }} }
{{- end }}
{{- end }}
{{- range $name, $key := dict "CLIENTSECRET" "serviceAccountClientSecret" "BROKERPASSWORD" "rabbitmq" }}
{{- if get $.Values.secrets $key }}
- { name: OCTO_ADAPTER__{{ $name }}, valueFrom: { secretKeyRef: {{ include "dataflow-host.secretKeyRef" (list $ $key) }} } }
{{- end }}
{{- end }}
{{- if .Values.secrets.rootCa }}
- { name: NODE_EXTRA_CA_CERTS, value: /etc/dataflow-host/root_ca }
{{- end }}
{{- end }}
