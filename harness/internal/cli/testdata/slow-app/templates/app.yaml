apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app}
    spec:
      {{- with .Values.init }}
      initContainers:
        - {name: prepare, image: {{ quote $.Values.image }}, args: {{ toJson . }}}
      {{- end }}
      containers:
        - name: app
          image: {{ .Values.image }}
          args: {{ toJson .Values.args }}
          readinessProbe: {httpGet: {path: /ready, port: 8080}, periodSeconds: 2, timeoutSeconds: 5}
          {{- with .Values.container }}
          {{- toYaml . | nindent 10 }}
          {{- end }}
