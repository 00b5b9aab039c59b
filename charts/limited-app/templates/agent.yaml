{{- if .Values.agent }}
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: agent
spec:
  selector:
    matchLabels: {app: app, role: agent}
  template:
    metadata:
      labels: {app: app, role: agent}
    spec:
      automountServiceAccountToken: false
      containers:
        - name: agent
          image: {{ .Values.image }}
          args: [serve]
{{- end }}
