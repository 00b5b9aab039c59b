{{- if .Values.slowApp }}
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
      automountServiceAccountToken: false
      containers:
        - name: app
          image: {{ .Values.image }}
          args: [serve]
          readinessProbe:
            httpGet: {path: /ready, port: 8080}
            initialDelaySeconds: 12
            periodSeconds: 1
            timeoutSeconds: 5
{{- end }}
