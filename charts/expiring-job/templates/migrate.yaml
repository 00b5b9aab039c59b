apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  {{- with .Values.hook }}
  annotations:
    helm.sh/hook: {{ . }}
  {{- end }}
spec:
  backoffLimit: 0
  ttlSecondsAfterFinished: {{ .Values.ttl }}
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: migrate
          image: {{ .Values.image }}
          args: [work, --say, migrating, --fail, {{ quote .Values.failure }}]
