{{- with .Values.migration }}
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations: {helm.sh/hook: "pre-install,pre-upgrade"}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - {name: migrate, image: {{ quote $.Values.image }}, args: {{ toJson . }}}
{{- end }}
