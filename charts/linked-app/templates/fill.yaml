{{- if ne .Values.job "none" }}
apiVersion: batch/v1
kind: Job
metadata:
  name: fill
spec:
  backoffLimit: 0
  {{- if eq .Values.job "patient" }}
  activeDeadlineSeconds: 600
  {{- end }}
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      {{- if eq .Values.job "patient" }}
      initContainers:
        - name: wait
          image: {{ .Values.image }}
          args: [gate, "tcp://store:8080"]
      {{- end }}
      containers:
        - name: fill
          image: {{ .Values.image }}
          args: [dial, "store:8080"]
{{- end }}
