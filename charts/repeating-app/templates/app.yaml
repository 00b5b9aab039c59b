apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
  labels:
    tier: web
    {{- if eq .Values.repeated "label" }}
    tier: web
    {{- end }}
spec:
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
          env:
            - {name: LOG_LEVEL, value: info}
            {{- if eq .Values.repeated "variable" }}
            - {name: LOG_LEVEL, value: debug}
            {{- end }}
