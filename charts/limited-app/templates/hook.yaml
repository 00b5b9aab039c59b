{{- if .Values.hook }}
apiVersion: {{ eq .Values.hookKind "Job" | ternary "batch/v1" "v1" }}
kind: {{ .Values.hookKind }}
metadata:
  name: migrate
  namespace: {{ include "limited-app.namespace" . }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
spec:
  {{- if eq .Values.hookKind "Job" }}
  backoffLimit: 0
  template:
    spec:
      {{- include "limited-app.hookPod" . | nindent 6 }}
  {{- else }}
  {{- include "limited-app.hookPod" . | nindent 2 }}
  {{- end }}
{{- end }}
