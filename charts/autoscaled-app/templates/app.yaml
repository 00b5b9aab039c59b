apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  {{- if not .Values.autoscaling }}
  replicas: 2
  {{- else if .Values.keepReplicas }}
  replicas: {{ lookup "apps/v1" "Deployment" .Release.Namespace "app" | dig "spec" "replicas" 2 }}
  {{- end }}
  selector:
    matchLabels: {app: app}
  template:
    metadata:
      labels: {app: app}
    spec:
      containers:
        - name: app
          image: seatrial.local/actor:v1
          args: [serve]
          resources:
            requests: {cpu: 1m}
