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
      {{- if .Values.readinessGate }}
      readinessGates:
        - conditionType: example.com/registered
      {{- end }}
      initContainers:
        - name: prepare
          image: seatrial.local/actor:v1
          args: [work{{ if .Values.initFails }}, --fail=the licence has expired{{ end }}]
      containers:
        - name: app
          image: seatrial.local/actor:v1
          args: [serve]
