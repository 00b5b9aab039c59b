apiVersion: apps/v1
kind: Deployment
metadata:
  name: app
spec:
  selector:
    matchLabels:
      app: app
      {{- if .Values.versionInSelector }}
      chart: {{ .Chart.Name }}-{{ .Chart.Version }}
      {{- end }}
  template:
    metadata:
      labels:
        app: app
        chart: {{ .Chart.Name }}-{{ .Chart.Version }}
    spec:
      containers:
        - name: app
          image: seatrial.local/actor:v1
          args: [serve]
