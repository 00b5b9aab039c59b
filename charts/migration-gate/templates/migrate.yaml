apiVersion: batch/v1
kind: Job
metadata:
  name: migrate-{{ .Release.Revision }}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: migrate
          image: seatrial.local/actor:v1
          args: [work, --for=3s{{ if .Values.migrationFails }}, --fail=column exists already{{ end }}]
