{{- if .Values.preDelete }}
apiVersion: batch/v1
kind: Job
metadata:
  name: drain
  annotations:
    helm.sh/hook: pre-delete
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: drain
          image: seatrial.local/actor:v1
          args: [work]
{{- end }}
