{{- include "dataflow-host.check" . }}
{{- $name := include "dataflow-host.name" . }}
{{- $keepsState := include "dataflow-host.keepsState" . }}
{{- $isAdapter := include "dataflow-host.isAdapter" . }}
{{- $secrets := dict "BROKER_URL" .Values.broker.urlSecret "BROKER_CA" .Values.broker.caSecret "TOKEN" .Values.tokenSecret }}
{{- $unlistSeconds := 5 -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "dataflow-host.metadata" . | nindent 2 }}
spec:
  {{- if not .Values.keda.enabled }}
  replicas: {{ include "dataflow-host.replicas" . }}
  {{- end }}
  strategy:
    {{- if not $keepsState }}
    type: RollingUpdate
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
    {{- else }}
    # Two pods must never share the state folder.
    type: Recreate
    {{- end }}
  selector:
    matchLabels:
      {{- include "dataflow-host.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "dataflow-host.labels" . | nindent 8 }}
      annotations:
        checksum/dataflows: {{ toJson .Values.dataflows.files | sha256sum | quote }}
        {{- with include "dataflow-host.writtenSecrets" . }}
        checksum/secrets: {{ sha256sum . | quote }}
        {{- end }}
        {{- with .Values.podAnnotations }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
    spec:
      # The preStop wait, the shutdown, and ten seconds to hand unfinished messages back.
      terminationGracePeriodSeconds: {{ add $unlistSeconds .Values.shutdownTimeoutSeconds 10 }}
      automountServiceAccountToken: false
      # The variables of a Service named "dataflow" would be read as settings.
      enableServiceLinks: false
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: host
          image: {{ printf "%s:%v" (list (.Values.image.privateRegistry | default "" | trimSuffix "/") .Values.image.repository | compact | join "/") (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args: [run{{ if not $isAdapter }}, /dataflows{{ end }}]
          env:
            - { name: DATAFLOW_PORT, value: "8080" }
            - { name: DATAFLOW_SHUTDOWN_TIMEOUT, value: {{ int .Values.shutdownTimeoutSeconds | quote }} }
            - { name: DATAFLOW_INSTANCE_PREFIX, value: {{ include "dataflow-host.instancePrefix" . | quote }} }
            {{- include "dataflow-host.adapterEnv" . | trim | nindent 12 }}
            {{- if .Values.outbox.enabled }}
            - { name: DATAFLOW_OUTBOX, value: "true" }
            - { name: DATAFLOW_OUTBOX_MEGABYTES, value: {{ int .Values.outbox.megabytes | quote }} }
            {{- end }}
            {{- if .Values.dataflows.existingConfigMap }}
            - { name: DATAFLOW_WATCH, value: "true" }
            {{- end }}
            {{- range $setting, $secret := $secrets }}
            {{- if $secret.name }}
            - { name: DATAFLOW_{{ $setting }}_FILE, value: /etc/dataflow-host/{{ lower $setting }} }
            {{- end }}
            {{- end }}
            {{- with .Values.env }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
          {{- with .Values.envFrom }}
          envFrom:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - { name: http, containerPort: 8080 }
            {{- range .Values.service.extraPorts }}
            - { name: {{ .name | quote }}, containerPort: {{ int .port }} }
            {{- end }}
          startupProbe:
            httpGet: { path: /healthz/live, port: http }
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 120
          livenessProbe:
            httpGet: { path: /healthz/live, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /healthz/ready, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Requests still arrive until every node has taken the pod off the Service.
            preStop:
              exec: { command: [sleep, {{ quote $unlistSeconds }}] }
          securityContext:
            {{- toYaml .Values.securityContext | nindent 12 }}
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          volumeMounts:
            {{- if not $isAdapter }}
            - { name: dataflows, mountPath: /dataflows, readOnly: true }
            {{- end }}
            - { name: secrets, mountPath: /etc/dataflow-host, readOnly: true }
            - { name: state, mountPath: /var/lib/dataflow-host }
            - { name: tmp, mountPath: /tmp }
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        {{- if not $isAdapter }}
        - name: dataflows
          configMap: { name: {{ .Values.dataflows.existingConfigMap | default $name | quote }} }
        {{- end }}
        - name: secrets
          projected:
            defaultMode: 288 # 0440
            sources:
              {{- range $setting, $secret := $secrets }}
              {{- if $secret.name }}
              - secret:
                  name: {{ $secret.name | quote }}
                  items: [{ key: {{ $secret.key | quote }}, path: {{ lower $setting }} }]
              {{- end }}
              {{- end }}
              {{- if .Values.secrets.rootCa }}
              {{- $source := include "dataflow-host.secretKeyRef" (list . "rootCa") | fromJson }}
              - secret:
                  name: {{ $source.name | quote }}
                  items: [{ key: {{ $source.key | quote }}, path: root_ca }]
              {{- end }}
        - name: state
          {{- if not $keepsState }}
          emptyDir: {}
          {{- else }}
          persistentVolumeClaim: { claimName: {{ .Values.persistence.existingClaim | default $name | quote }} }
          {{- end }}
        - name: tmp
          emptyDir: {}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "dataflow-host.selector" . | nindent 14 }}
      {{- range $key, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
      {{- if $value }}
      {{- dict $key $value | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
