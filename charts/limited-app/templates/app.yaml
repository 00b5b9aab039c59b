apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
  namespace: {{ include "limited-app.namespace" . }}
spec:
  {{- with .Values.deployment }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
  selector:
    matchLabels: {app: app, role: server}
  template:
    metadata:
      labels: {app: app, role: server}
      annotations: {version: {{ .Chart.Version | quote }}}
    spec:
      automountServiceAccountToken: false
      {{- with .Values.pod }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
      {{- with .Values.init }}
      initContainers:
        - name: prepare
          image: {{ $.Values.image }}
          args: [work]
          {{- toYaml . | nindent 10 }}
      {{- end }}
      containers:
        - name: app
          image: {{ .Values.image }}
          {{- toYaml .Values.app | nindent 10 }}
