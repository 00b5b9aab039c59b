{{- define "task.pod" -}}
restartPolicy: Never
terminationGracePeriodSeconds: 1
containers:
  - name: task
    image: seatrial.local/actor:v1
    args: [work, --for={{ .Values.takes }}]
    # Else an engine may or may not see it ready, in the moment that it runs.
    readinessProbe: {tcpSocket: {port: 8080}, initialDelaySeconds: 600}
{{- end }}
{{- if .Values.barePod }}
apiVersion: v1
kind: Pod
metadata:
  name: task
spec:
  {{- include "task.pod" . | nindent 2 }}
{{- else }}
apiVersion: batch/v1
kind: Job
metadata:
  name: task
  {{- with .Values.hook }}
  annotations:
    helm.sh/hook: {{ . }}
  {{- end }}
spec:
  template:
    spec:
      {{- include "task.pod" . | nindent 6 }}
{{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
