apiVersion: batch/v1
kind: Job
metadata:
  name: import
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: import
          image: seatrial.local/actor:v1
          args: [work, --for={{ .Values.takes }}{{ if .Values.fails }}, --fail=the last row is broken{{ end }}]
