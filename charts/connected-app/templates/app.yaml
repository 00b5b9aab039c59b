{{- $client := .Values.client }}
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
      {{- if eq $client "init" }}
      initContainers:
        - name: wait
          image: {{ .Values.image }}
          args: [gate, "tcp://{{ .Values.address }}"]
      {{- else if eq $client "init-job" }}
      serviceAccountName: app
      initContainers:
        - name: wait
          image: {{ .Values.image }}
          args: [await-job, migrate]
      {{- end }}
      containers:
        - name: app
          image: {{ .Values.image }}
          {{- if eq $client "unready" }}
          args: [gate, "tcp://{{ .Values.address }}"]
          {{- else if eq $client "crashing" }}
          args: [dial, {{ quote .Values.address }}]
          {{- else if eq $client "main-job" }}
          args: [await-job, migrate]
          {{- else }}
          args: [serve]
          {{- end }}
          readinessProbe:
            httpGet: {path: /ready, port: 8080}
            periodSeconds: 1
            timeoutSeconds: 5
