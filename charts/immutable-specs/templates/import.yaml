{{- if .Values.job }}
apiVersion: batch/v1
kind: Job
metadata:
  name: import
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: import
          image: seatrial.local/actor:v1
          args: [work]
          env: [{name: LOG_LEVEL, value: {{ .Values.logLevel }}}]
{{- end }}
