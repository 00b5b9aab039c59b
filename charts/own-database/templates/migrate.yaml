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
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: migrate
          image: {{ .Values.image }}
          {{- if .Values.retries }}
          args: [gate, "tcp://$(DB_HOST):5432"]
          {{- else }}
          args: [dial, "$(DB_HOST):5432"]
          {{- end }}
          env:
            - {name: DB_HOST, value: db}
