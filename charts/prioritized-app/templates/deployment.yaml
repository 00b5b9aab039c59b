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
      {{- with .Values.priority }}
      priority: {{ . }}
      {{- end }}
      containers:
        - name: app
          image: seatrial.local/actor:v1
          args: [serve]
