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
      {{- if eq .Values.permission "full" }}
      serviceAccountName: gate
      {{- end }}
      initContainers:
        - name: migration
          image: seatrial.local/actor:v1
          args: [await-job, {{ .Values.awaited }}-{{ .Release.Revision }}]
      containers:
        - name: app
          image: seatrial.local/actor:v1
          args: [serve]
